package io.inorder.instrument;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The handlers of one pipeline's enqueue methods. A call that a proxy, decorator or override
 * delegates with the same arguments is reported once, so that its record is not counted twice.
 */
final class EnqueueHandlers {
  private final Consumer<Object[]> listener;
  private final AtomicInteger handlerCount = new AtomicInteger();

  @SuppressWarnings("ThreadLocalUsage") // One per pipeline, for the lifetime of the JVM.
  private final ThreadLocal<Object @Nullable []> enclosingCall = new ThreadLocal<>();

  EnqueueHandlers(Consumer<Object[]> listener) {
    this.listener = listener;
  }

  AdviceHandler createHandler() {
    handlerCount.incrementAndGet();
    return (_, args) -> reportEnqueue(args);
  }

  private @Nullable Consumer<?> reportEnqueue(Object[] args) {
    if (handlerCount.get() == 1) {
      listener.accept(args);
      return null;
    }
    Object[] enclosing = enclosingCall.get();
    if (enclosing != null && isDelegatedCall(enclosing, args)) {
      return null;
    }
    listener.accept(args);
    enclosingCall.set(args);
    return _ -> enclosingCall.set(enclosing);
  }

  @SuppressWarnings("ReferenceEquality") // Equal records are still two records.
  private static boolean isDelegatedCall(Object[] enclosing, Object[] args) {
    if (enclosing.length != args.length) {
      return false;
    }
    for (int i = 0; i < args.length; i++) {
      boolean mayBeReboxed = args[i] instanceof Number || args[i] instanceof Character;
      if (args[i] != enclosing[i] && !(mayBeReboxed && args[i].equals(enclosing[i]))) {
        return false;
      }
    }
    return true;
  }
}
