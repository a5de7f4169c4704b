package io.inorder.delivery.scheduler;

import io.inorder.delivery.WriteCall;
import io.inorder.order.InFlightSnapshot;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * The state machine of {@link OrderScheduler} with an {@code auto} window and no {@code enqueue},
 * on a simulated clock of epoch nanoseconds. Not thread-safe.
 */
public final class SimulatedScheduler {
  private static final Object MERGE_KEY = new Object();

  /** A simulated thread, which never deadlocks. */
  public static final class SimulatedCaller extends Caller {
    private final BooleanSupplier alive;
    private int stackSampleCount;

    public SimulatedCaller(BooleanSupplier alive) {
      this.alive = alive;
    }

    @Override
    boolean isAlive() {
      return alive.getAsBoolean();
    }

    @Override
    boolean isActive() {
      return true;
    }

    @Override
    int hashStack() {
      return stackSampleCount++;
    }

    @Override
    void unpark() {}
  }

  private final TurnQueue queue;

  /**
   * {@code onStart} receives each turn that may write, which must later be passed to {@link
   * #finish}.
   */
  public SimulatedScheduler(long maxWindowNanos, Consumer<Turn> onStart, long nowNanos) {
    queue =
        new TurnQueue(
            new CallWindow(Optional.empty(), maxWindowNanos),
            maxWindowNanos,
            (_, _) -> InFlightSnapshot.NONE,
            new SiblingStreams(),
            onStart,
            nowNanos);
  }

  public void submit(WriteCall call, boolean mergeable, SimulatedCaller caller, long nowNanos) {
    queue.add(new Turn(call, mergeable ? MERGE_KEY : null, caller), nowNanos, nowNanos);
  }

  public void finish(Turn turn, long nowNanos) {
    queue.finish(turn, nowNanos);
  }

  /** Starts the turns that can start, and returns the delay after which it must be called again. */
  public OptionalLong advance(long nowNanos) {
    long delayNanos = queue.advance(nowNanos);
    return delayNanos == TurnQueue.NO_TIMER ? OptionalLong.empty() : OptionalLong.of(delayNanos);
  }
}
