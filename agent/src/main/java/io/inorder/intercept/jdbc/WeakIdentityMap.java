package io.inorder.intercept.jdbc;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Attaches state to a driver's objects, since a loaded class cannot get new fields. A value must
 * not strongly refer to its key. Thread-safe.
 */
public final class WeakIdentityMap<V> {
  private final Map<Object, V> entries = new ConcurrentHashMap<>();
  private final ReferenceQueue<Object> collectedKeys = new ReferenceQueue<>();
  private final Consumer<V> onCollected;

  public WeakIdentityMap(Consumer<V> onCollected) {
    this.onCollected = onCollected;
  }

  public @Nullable V get(Object key) {
    return entries.get(new LookupKey(key));
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  public void put(Object key, V value) {
    entries.put(new WeakKey(key, collectedKeys), value);
  }

  /** Returns the value that {@code key} has afterwards. */
  public V putIfAbsent(Object key, V value) {
    V previous = entries.putIfAbsent(new WeakKey(key, collectedKeys), value);
    return previous == null ? value : previous;
  }

  public void remove(Object key) {
    entries.remove(new LookupKey(key));
  }

  /** Must be called regularly. */
  public void removeCollected() {
    for (Object key; (key = collectedKeys.poll()) != null; ) {
      V value = entries.remove(key);
      if (value != null) {
        onCollected.accept(value);
      }
    }
  }

  private record LookupKey(Object referent) {
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof WeakKey key && key.refersTo(referent);
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(referent);
    }
  }

  private static final class WeakKey extends WeakReference<Object> {
    private final int hash;

    WeakKey(Object referent, ReferenceQueue<Object> queue) {
      super(referent, queue);
      hash = System.identityHashCode(referent);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      Object referent = get();
      return this == other
          || (referent != null && other instanceof WeakKey key && key.refersTo(referent));
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }
}
