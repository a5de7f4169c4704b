package io.inorder.intercept.method.async;

import io.inorder.delivery.WriteTurn;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Keeps a turn until the future that its writer returned is complete. */
public final class FutureTurns {
  /** A write this slow may have waited for its own event loop, which was waiting for the turn. */
  private static final long STALL_NANOS = 1_000_000_000;

  private FutureTurns() {}

  /** Returns false if {@code result} is no future, so that the turn is still the caller's. */
  public static boolean releaseOnCompletion(@Nullable Object result, WriteTurn turn) {
    if (result instanceof CompletionStage<?> stage) {
      // A minimal stage and some libraries' stages support no method of Future.
      turn.detach(result.getClass() == CompletableFuture.class ? (Future<?>) result : null);
      long startNanos = System.nanoTime();
      var _ =
          stage.whenComplete((_, failure) -> {
            if (System.nanoTime() - startNanos >= STALL_NANOS && !isJoining()) {
              EventLoops.markCurrentThread();
            }
            turn.release(failure == null);
          });

      return true;
    }
    if (result instanceof Future<?> future) {
      turn.detach(future);
      Thread.ofVirtual()
          .name("inorder-future")
          .inheritInheritableThreadLocals(false)
          .start(() -> awaitAndRelease(future, turn));
      return true;
    }
    return false;
  }

  /** A thread that waits for a future may run its dependents too. */
  private static boolean isJoining() {
    return StackWalker.getInstance()
        .walk(frames ->
            frames.anyMatch(frame ->
                frame.getClassName().equals(CompletableFuture.class.getName())
                    && frame.getMethodName().endsWith("Get")));
  }

  private static void awaitAndRelease(Future<?> future, WriteTurn turn) {
    boolean written = false;
    try {
      future.get();
      written = true;
    } catch (ExecutionException | InterruptedException | RuntimeException _) {
      // The application gets the same exception from its own call of get.
    } finally {
      turn.release(written);
    }
  }
}
