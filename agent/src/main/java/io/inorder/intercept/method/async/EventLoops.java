package io.inorder.intercept.method.async;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognizes the threads that must not block, because other writes complete on them. */
public final class EventLoops {
  private static final Pattern EVENT_LOOP_NAME = Pattern.compile("(?i)event.?loop");
  private static final ThreadLocal<@Nullable Boolean> IS_EVENT_LOOP = new ThreadLocal<>();

  private EventLoops() {}

  public static boolean isCurrentThread() {
    Boolean known = IS_EVENT_LOOP.get();
    if (known == null) {
      known = classifyThread(Thread.currentThread());
      IS_EVENT_LOOP.set(known);
    }
    return known;
  }

  /** The current thread has completed a write that another call started. */
  static void markCurrentThread() {
    IS_EVENT_LOOP.set(true);
  }

  private static boolean classifyThread(Thread thread) {
    if (thread.isVirtual() || thread.getName().startsWith("vert.x-worker")) {
      return false;
    }
    for (Class<?> type = thread.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getSimpleName().equals("FastThreadLocalThread")) {
        return true;
      }
      for (Class<?> implemented : type.getInterfaces()) {
        if (implemented.getName().equals("reactor.core.scheduler.NonBlocking")) {
          return true;
        }
      }
    }
    return EVENT_LOOP_NAME.matcher(thread.getName()).find();
  }
}
