package io.inorder.delivery.deferred;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;

import io.inorder.delivery.Clock;
import io.inorder.delivery.UpstreamTracker;
import io.inorder.delivery.deferred.buffer.BufferSettings;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.buffer.ReorderBuffer;
import io.inorder.metrics.PipelineStats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LaneFailureTest {
  @Test
  void internalErrorAfterWriteDoesNotRepeatBatch() {
    var config = Row.createConfig(Map.of());
    var settings = BufferSettings.of(config, 1 << 20, false);
    var stats = new PipelineStats("p", () -> null);
    var upstream = new UpstreamTracker(settings.maxWindowNanos(), settings.maxBytes(), false);
    var buffer = new ReorderBuffer("p", settings, upstream, stats);
    var call = new PendingCall(new long[] {1}, new long[] {1}, null, null);
    buffer.registerCall(buffer.getStream(RowTarget.STREAM_KEY), call, 0, 0);
    List<Row> writtenRows = new ArrayList<>();
    var sink = new RowTarget(1, (rows, _) -> writtenRows.addAll(rows));
    buffer.admitCall(call, new Object[] {new Row(1, 1, 0)}, sink, /* recovered= */ true, 0);
    DurabilityManager durability = mock();
    doThrow(new IllegalStateException("journal")).when(durability).markWritten(any());
    var writer =
        new BatchWriter(
            config, buffer, new BufferLock(buffer, Clock.SYSTEM), durability, stats, Clock.SYSTEM);
    BatchWriter.Attempt attempt = writer.startAttempt(buffer.selectBatch(0, 1, _ -> true, 0));

    assertThatThrownBy(attempt::execute).hasMessage("journal");
    attempt.finish();

    assertThat(writtenRows).hasSize(1);
    assertThat(buffer.isEmpty()).isTrue();
  }
}
