package io.inorder.delivery.deferred;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.delivery.UpstreamTracker;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.deferred.buffer.BufferSettings;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.buffer.ReorderBuffer;
import io.inorder.metrics.PipelineStats;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchSizeTest {
  @ParameterizedTest
  @CsvSource({"1, 1", "1000, 4"})
  void batchIsLimitedByMaxBatchAndBySink(int sinkLimit, int expectedCount) {
    var settings = BufferSettings.of(Row.createConfig(Map.of("max-batch", 4)), 1 << 20, false);
    var buffer =
        new ReorderBuffer(
            "p",
            settings,
            new UpstreamTracker(settings.maxWindowNanos(), settings.maxBytes(), false),
            new PipelineStats("p", () -> null));
    var sink =
        new RowTarget(1, (_, _) -> {}) {
          @Override
          public int getMaxBatchSize() {
            return sinkLimit;
          }
        };
    WriteCall call =
        sink.createCall(IntStream.range(0, 10).mapToObj(i -> new Row(i, i, 0)).toList(), () -> {});
    var pendingCall = new PendingCall(call.getTimestamps(), call.getSequences(), null, null);
    buffer.registerCall(buffer.getStream(RowTarget.STREAM_KEY), pendingCall, 0, 0);
    buffer.admitCall(pendingCall, call.getRecords(), sink, /* recovered= */ true, 0);

    assertThat(buffer.selectBatch(0, 1, _ -> true, 0).count()).isEqualTo(expectedCount);
  }
}
