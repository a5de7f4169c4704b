package io.inorder.intercept.method;

import io.inorder.delivery.deferred.buffer.DrainRequest;
import io.inorder.intercept.method.eligibility.StoreIdentity;
import java.lang.ref.ReferenceQueue;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Numbers a pipeline's receivers by identity, and references them weakly. Thread-safe. */
@SuppressWarnings("ReferenceEquality")
final class ReceiverRegistry {
  private static final int TAG_RANGE = 1 << 30;

  private static final int MAX_SHARED_STORES = 10_000;

  private final boolean shared;
  private final Map<String, Integer> numberByStoreId = new HashMap<>();
  private final Map<ReceiverReference, ReceiverReference> receivers = new ConcurrentHashMap<>();

  /** Maps a resource to the number of the receiver that uses it, or to {@code ALL_RECEIVERS}. */
  private final Map<ReceiverReference, Integer> resources = new ConcurrentHashMap<>();

  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

  /** Keeps the tags of different runs from matching. */
  private final int salt = new Random().nextInt(TAG_RANGE);

  private volatile @Nullable ReceiverReference first;
  private volatile int count;

  ReceiverRegistry(boolean shared) {
    this.shared = shared;
  }

  ReceiverReference getOrRegister(Object owner) {
    ReceiverReference existing = findReceiver(owner);
    return existing != null ? existing : register(owner);
  }

  @Nullable ReceiverReference findReceiver(Object owner) {
    ReceiverReference candidate = first;
    return candidate != null && candidate.get() == owner
        ? candidate
        : receivers.get(new ReceiverReference(owner, 0, null));
  }

  private synchronized ReceiverReference register(Object owner) {
    removeCollected();
    ReceiverReference existing = findReceiver(owner);
    if (existing != null) {
      return existing;
    }
    // Receivers that differ in a name or address are not interchangeable, whatever was declared.
    Integer sharedNumber =
        shared && numberByStoreId.size() < MAX_SHARED_STORES
            ? numberByStoreId.putIfAbsent(StoreIdentity.compute(owner), count)
            : null;
    var created =
        new ReceiverReference(owner, sharedNumber != null ? sharedNumber : count, collected);
    receivers.put(created, created);
    if (count == 0) {
      first = created;
    }
    if (sharedNumber == null) {
      count = count % (TAG_RANGE - 2) + 1;
    }
    return created;
  }

  /** Returns the live receivers that may write stored calls, in the order of their numbers. */
  List<ReceiverReference> listEligible() {
    return receivers.keySet().stream()
        .filter(receiver -> receiver.eligible)
        .sorted(Comparator.comparingInt(receiver -> receiver.number))
        .toList();
  }

  private void removeCollected() {
    for (var reference = collected.poll(); reference != null; reference = collected.poll()) {
      receivers.remove(reference);
      resources.remove(reference);
    }
  }

  void addResource(ReceiverReference receiver, Object resource) {
    removeCollected();
    resources.merge(
        new ReceiverReference(resource, 0, collected),
        receiver.number,
        (one, other) -> one.equals(other) ? one : DrainRequest.ALL_RECEIVERS);
  }

  /** Returns the receiver to drain before {@code closing} is closed or flushed, or null if none. */
  @Nullable Integer findAffectedReceiver(Object closing) {
    ReceiverReference existing = findReceiver(closing);
    return existing != null
        ? Integer.valueOf(existing.number)
        : resources.get(new ReceiverReference(closing, 0, null));
  }

  List<Object> getLiveOwners() {
    return receivers.keySet().stream()
        .map(ReceiverReference::get)
        .filter(Objects::nonNull)
        .toList();
  }

  boolean isShared() {
    return shared;
  }

  /** Whether a stored call must be written by one specific receiver. */
  boolean hasMultipleReceivers() {
    return count > 1;
  }

  /**
   * Returns the tag stored with a call: 0 if any receiver may write it, else unique to this run.
   */
  int getTag(int number) {
    return hasMultipleReceivers() ? 1 + Math.floorMod(salt + number, TAG_RANGE) : 0;
  }

  /** Returns the receiver with a non-zero {@code tag}, or null if it is not from this run. */
  @Nullable ReceiverReference findByTag(int tag) {
    return receivers.keySet().stream()
        .filter(receiver -> getTag(receiver.number) == tag)
        .findFirst()
        .orElse(null);
  }
}
