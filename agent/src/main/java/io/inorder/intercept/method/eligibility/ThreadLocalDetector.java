package io.inorder.intercept.method.eligibility;

import io.inorder.passthrough.PassThroughCause;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Detects whether the calling thread has context in a thread-local or scoped value that the writer
 * reads. Neither an initial value nor a value set by the writer is context. Thread-safe.
 */
@SuppressWarnings("ReferenceEquality") // Thread-locals and their values are tracked by identity.
public final class ThreadLocalDetector {
  /** The values that the writer has set on the current thread. */
  private static final ThreadLocal<Map<ThreadLocal<?>, WriterValue>> SET_BY_WRITER =
      new ThreadLocal<>();

  private final List<WatchedLocal> watched = new CopyOnWriteArrayList<>();

  private final Map<ScopedValue<?>, PassThroughCause> scopedValues = new ConcurrentHashMap<>();

  private record WriterValue(WeakReference<Object> value, List<Object> scalars) {}

  /** The state of the caller's thread-locals before a real call. */
  public interface Snapshot {
    void recordWriterChanges();
  }

  public static boolean hasSnapshotOnCurrentThread() {
    return SET_BY_WRITER.get() != null;
  }

  public static Snapshot takeSnapshot() {
    Map<ThreadLocal<?>, WriterValue> existingValues = SET_BY_WRITER.get();
    Map<ThreadLocal<?>, WriterValue> writerValues =
        existingValues == null ? new WeakHashMap<>() : existingValues;
    SET_BY_WRITER.set(writerValues);
    var before = ThreadLocalAccessor.getAllValues();
    return () ->
        ThreadLocalAccessor.getAllValues()
            .forEach((local, value) -> {
              Object previous = before.get(local);
              // A value that replaces the caller's may be derived from it, so it remains context.
              if (previous == null
                  || (previous != value && isWriterValue(writerValues.get(local), previous))) {
                writerValues.put(
                    local,
                    new WriterValue(
                        new WeakReference<>(value), ContextValueExtractor.extractValues(value)));
              }
            });
  }

  private static boolean isWriterValue(@Nullable WriterValue writerValue, Object value) {
    return writerValue != null && writerValue.value.get() == value;
  }

  void watch(Object variable, PassThroughCause cause) {
    if (variable instanceof ScopedValue<?> scopedValue) {
      scopedValues.putIfAbsent(scopedValue, cause);
    } else if (watched.stream().noneMatch(existing -> existing.local == variable)) {
      watched.add(new WatchedLocal((ThreadLocal<?>) variable, cause));
    }
  }

  /** Returns null if the current thread has no context that an agent thread would lack. */
  public @Nullable PassThroughCause check() {
    for (WatchedLocal watchedLocal : watched) {
      Object value = ThreadLocalAccessor.peek(watchedLocal.local);
      if (value != null && watchedLocal.isContext(value)) {
        return watchedLocal.cause;
      }
    }
    for (var entry : scopedValues.entrySet()) {
      if (entry.getKey().isBound()) {
        return entry.getValue();
      }
    }
    return null;
  }

  /**
   * The result of running a thread-local's initializer twice.
   *
   * @param shared true if both runs returned the same object, so any other was set explicitly
   * @param varies true if the runs returned different scalars, such as generated ids
   */
  private record InitialValue(
      @Nullable Object value, List<Object> scalars, boolean shared, boolean varies) {
    static InitialValue of(ThreadLocal<?> local) {
      Object first = ThreadLocalAccessor.initialValue(local);
      Object second = ThreadLocalAccessor.initialValue(local);
      List<Object> scalars = ContextValueExtractor.extractValues(first);
      return new InitialValue(
          first,
          scalars,
          first == second,
          !scalars.equals(ContextValueExtractor.extractValues(second)));
    }
  }

  private static final class WatchedLocal {
    final ThreadLocal<?> local;
    final PassThroughCause cause;
    private volatile @Nullable InitialValue initialValue;

    WatchedLocal(ThreadLocal<?> local, PassThroughCause cause) {
      this.local = local;
      this.cause = cause;
    }

    boolean isContext(Object value) {
      if (ContextValueExtractor.isCacheObject(value)) {
        return false;
      }
      List<Object> scalars = ContextValueExtractor.extractValues(value);
      Map<ThreadLocal<?>, WriterValue> writerValues = SET_BY_WRITER.get();
      WriterValue writerValue = writerValues == null ? null : writerValues.get(local);
      if (writerValue != null
          && isWriterValue(writerValue, value)
          && writerValue.scalars.equals(scalars)) {
        return false;
      }
      // The initializer is application code: run it last, and never if it may open a resource.
      if (ResourceFinder.isOrOwnsResource(value)) {
        return true;
      }
      InitialValue initial = initialValue;
      if (initial == null) {
        initial = InitialValue.of(local);
        initialValue = initial;
      }
      if (initial.scalars.isEmpty() && isEmptyContainer(value)) {
        return false;
      }
      return (initial.shared && !Objects.equals(initial.value, value))
          || initial.varies
          || !scalars.equals(initial.scalars);
    }

    private static boolean isEmptyContainer(Object value) {
      return (value instanceof Collection<?> elements && elements.isEmpty())
          || (value instanceof Map<?, ?> map && map.isEmpty());
    }
  }
}
