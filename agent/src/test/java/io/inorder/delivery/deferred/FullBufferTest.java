package io.inorder.delivery.deferred;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.delivery.UpstreamTracker;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.deferred.buffer.BatchSelection;
import io.inorder.delivery.deferred.buffer.BufferSettings;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.buffer.ReorderBuffer;
import io.inorder.metrics.PipelineStats;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A buffer of two holds rows 2 and 3, a caller waits with row 4, and row 1 is still in flight. */
class FullBufferTest {
  private static final long WALL_NANOS = 1_700_000_000_000_000_000L;
  private static final long WINDOW_NANOS = 300_000_000;

  private final BufferSettings settings =
      BufferSettings.of(
          Row.createConfig(Map.of("window", "300ms", "max-buffered", 2)), 1 << 20, false);
  private final UpstreamTracker upstream =
      new UpstreamTracker(settings.maxWindowNanos(), settings.maxBytes(), false);
  private final ReorderBuffer buffer =
      new ReorderBuffer("p", settings, upstream, new PipelineStats("p", () -> null));
  private final List<Row> rows =
      IntStream.range(0, 5).mapToObj(i -> new Row(i, WALL_NANOS - 10 + i, 0)).toList();
  private final RowTarget target = new RowTarget(1, (_, _) -> {});

  @BeforeEach
  void fillBuffer() {
    buffer.setAccepting(true);
    for (Row row : rows.subList(1, 5)) {
      upstream.recordEnqueue(row.time(), row.id(), System.identityHashCode(row), 0, WALL_NANOS);
    }
    admitRow(registerRow(2), 2);
    admitRow(registerRow(3), 3);
    registerRow(4);
  }

  private PendingCall registerRow(int id) {
    WriteCall call = target.createCall(List.of(rows.get(id)), () -> {});
    var pendingCall = new PendingCall(call.getTimestamps(), call.getSequences(), null, null);
    buffer.registerCall(
        buffer.recordArrival(RowTarget.STREAM_KEY, call, 0, WALL_NANOS),
        pendingCall,
        0,
        WALL_NANOS);
    if (!buffer.tryReserve(pendingCall, 1)) {
      buffer.waitForCapacity(pendingCall, 0);
    }
    return pendingCall;
  }

  private void admitRow(PendingCall call, int id) {
    buffer.admitCall(call, new Object[] {rows.get(id)}, target, false, 0);
  }

  private List<Object> takeNextBatch(long nowNanos) {
    BatchSelection selection = buffer.selectBatch(0, 1, _ -> true, nowNanos);
    return selection == null
        ? List.of()
        : List.of(buffer.takeBatch(selection, nowNanos).getValues());
  }

  @Test
  void waitsForOlderRowAndLetsItOvercommit() {
    assertThat(takeNextBatch(0)).isEmpty();
    assertThat(takeNextBatch(WINDOW_NANOS - 1)).isEmpty();

    PendingCall older = registerRow(1);
    assertThat(buffer.retryReservation(older, WINDOW_NANOS - 1)).isTrue();
    admitRow(older, 1);

    assertThat(takeNextBatch(WINDOW_NANOS - 1)).containsExactly(rows.get(1));
  }

  @Test
  void stopsWaitingForOlderRowAfterOneWindow() {
    assertThat(takeNextBatch(0)).isEmpty();
    assertThat(takeNextBatch(WINDOW_NANOS)).isEmpty();
    assertThat(takeNextBatch(WINDOW_NANOS + 1)).containsExactly(rows.get(2));
  }
}
