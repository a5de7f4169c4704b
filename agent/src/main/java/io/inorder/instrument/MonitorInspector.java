package io.inorder.instrument;

import static java.util.Objects.requireNonNull;

import io.inorder.jvm.ModuleAccess;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Inspects the locks that the current thread holds. {@code ThreadMXBean} omits virtual threads, so
 * this reads the JDK's live stack frames.
 */
@SuppressWarnings("ReferenceEquality") // Locks and threads are compared by identity.
public final class MonitorInspector {
  private record Frame(String className, List<Object> monitors) {}

  private MonitorInspector() {}

  /**
   * Whether {@code monitor} is held only because the instrumented method is {@code synchronized}.
   * Releasing it temporarily is then equivalent to entering that method later.
   */
  public static boolean isAcquiredOnEntry(Object monitor) {
    List<Frame> frames = readFrames();
    int entryDepth = 1 + frames.stream().map(Frame::className).toList().indexOf(Bridge.DEFINED_AS);
    return entryDepth > 0
        && IntStream.range(0, frames.size())
            .filter(depth -> frames.get(depth).monitors.stream().anyMatch(held -> held == monitor))
            .boxed()
            .toList()
            .equals(List.of(entryDepth));
  }

  /** Whether {@code thread} waits for a lock that the current thread holds. */
  public static boolean isBlockedByCurrentThread(Thread thread) {
    ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.threadId());
    if (info == null || info.getLockInfo() == null) {
      return false;
    }
    if (!Thread.currentThread().isVirtual()) {
      return info.getLockOwnerId() == Thread.currentThread().threadId();
    }
    if (LockSupport.getBlocker(thread) instanceof AbstractOwnableSynchronizer lock) {
      return invoke(findMethod(AbstractOwnableSynchronizer.class, "getExclusiveOwnerThread"), lock)
          == Thread.currentThread();
    }
    return listHeldMonitors().stream()
        .anyMatch(
            held -> System.identityHashCode(held) == info.getLockInfo().getIdentityHashCode());
  }

  public static List<Object> listHeldMonitors() {
    return readFrames().stream().flatMap(frame -> frame.monitors.stream()).toList();
  }

  private static List<Frame> readFrames() {
    Class<?> liveFrame =
        requireNonNull(Class.forName(Object.class.getModule(), "java.lang.LiveStackFrame"));
    Method getMonitors = findMethod(liveFrame, "getMonitors");
    List<Frame> frames = new ArrayList<>();
    ((StackWalker) requireNonNull(invoke(findMethod(liveFrame, "getStackWalker"), null)))
        .forEach(frame ->
            frames.add(
                new Frame(
                    frame.getClassName(),
                    Arrays.asList((Object[]) requireNonNull(invoke(getMonitors, frame))))));
    return frames;
  }

  private static Method findMethod(Class<?> type, String name) {
    try {
      return ModuleAccess.makeAccessible(type.getDeclaredMethod(name));
    } catch (NoSuchMethodException e) {
      throw new LinkageError(type.getName() + " has no method " + name, e);
    }
  }

  private static @Nullable Object invoke(Method method, @Nullable Object receiver) {
    try {
      return method.invoke(receiver);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot call " + method, e);
    }
  }
}
