package io.inorder.delivery;

import io.inorder.jvm.BestEffort;
import io.inorder.metrics.PipelineStats;
import io.inorder.order.Window;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Measures one stream's calls, none of which waits: the modes {@code observe} and {@code sort}. */
public final class ObservingDelivery implements CallerThreadDelivery {
  private final PipelineStats stats;
  private final StreamMeter meter;
  private volatile boolean called;

  public ObservingDelivery(Window window, PipelineStats stats) {
    this.stats = stats;
    this.meter = new StreamMeter(window, stats);
  }

  @Override
  public WriteTurn acquire(WriteCall call, @Nullable Object monitor) {
    if (!called) {
      called = true;
    }
    meter.recordArrival(call);
    long startNanos = System.nanoTime();
    var released = new AtomicBoolean();
    return written -> {
      if (!released.getAndSet(true)) {
        BestEffort.run("measure a write", () -> recordOutcome(call, written, startNanos));
      }
    };
  }

  @Override
  public WriteTurn submit(WriteCall call, Runnable onStart) {
    WriteTurn turn = acquire(call, null);
    onStart.run();
    return turn;
  }

  /** Returns the window that {@code order} would use, or empty before the first call. */
  public OptionalLong getWindowNanos() {
    return called ? OptionalLong.of(meter.getWindowNanos()) : OptionalLong.empty();
  }

  private void recordOutcome(WriteCall call, boolean written, long startNanos) {
    if (written) {
      meter.recordWrite(call.getTimestamps(), call.getLanes(), System.nanoTime() - startNanos);
    } else {
      stats.countWriteFailure();
    }
  }
}
