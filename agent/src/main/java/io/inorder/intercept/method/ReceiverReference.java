package io.inorder.intercept.method;

import io.inorder.intercept.method.eligibility.StoreIdentity;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A weak reference to a writer's receiver, or to the class of a static writer. Equal by identity.
 */
@SuppressWarnings("ReferenceEquality")
final class ReceiverReference extends WeakReference<Object> {
  /**
   * 0 for the first receiver of a run, and under {@code receivers = shared} for all of the same
   * store.
   */
  final int number;

  /** Whether {@link ResourceWatcher} has examined it. */
  volatile boolean resourcesWatched;

  private final int identityHash;

  private final AtomicInteger activeCallCount = new AtomicInteger();
  private volatile boolean concurrent;
  private volatile @Nullable String storeId;

  /** Whether a call of it was eligible for deferral, so that it may write stored calls. */
  volatile boolean eligible;

  ReceiverReference(Object owner, int number, @Nullable ReferenceQueue<Object> collected) {
    super(owner, collected);
    this.number = number;
    this.identityHash = System.identityHashCode(owner);
  }

  /**
   * Returns the {@link StoreIdentity} of {@code owner}, its referent, as of the first call of this
   * method.
   */
  String getStoreId(Object owner) {
    String id = storeId;
    if (id == null) {
      id = StoreIdentity.compute(owner);
      storeId = id;
    }
    return id;
  }

  /** Returns whether {@link #exitCall} must follow. */
  boolean enterCall() {
    if (concurrent) {
      return false;
    }
    if (activeCallCount.incrementAndGet() > 1) {
      concurrent = true;
    }
    return true;
  }

  void exitCall() {
    activeCallCount.decrementAndGet();
  }

  /** Whether the application has made overlapping calls, which shows that they are safe. */
  boolean isCalledConcurrently() {
    return concurrent;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    Object owner = get();
    return this == other
        || (owner != null && other instanceof ReceiverReference that && that.get() == owner);
  }

  @Override
  public int hashCode() {
    return identityHash;
  }
}
