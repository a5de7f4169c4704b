package io.inorder.intercept.method;

import io.inorder.config.MethodRef;
import io.inorder.delivery.StreamKey;
import io.inorder.delivery.deferred.SinkResolver;
import io.inorder.delivery.deferred.journal.SerializedCall;
import io.inorder.intercept.method.codec.CodecException;
import io.inorder.passthrough.PassThroughException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Finds the method and receiver for a stored call, among those called in this run. Thread-safe. */
final class MethodSinkResolver implements SinkResolver {
  /** How long stored calls wait for their own store's receiver once another one is in use. */
  private static final long OWN_STORE_TIMEOUT_NANOS = 60_000_000_000L;

  private final AtomicLong firstMismatchNanos = new AtomicLong();
  private final MethodRef configuredWriter;
  private final ReceiverRegistry receivers;
  private final RecordKeyReader keys;

  private final Set<WriterBinding> bindings =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  MethodSinkResolver(MethodRef configuredWriter, ReceiverRegistry receivers, RecordKeyReader keys) {
    this.configuredWriter = configuredWriter;
    this.receivers = receivers;
    this.keys = keys;
  }

  void registerTarget(WriterBinding binding, ReceiverReference receiver) {
    if (!binding.eligible || !receiver.eligible) {
      bindings.add(binding);
      binding.eligible = true;
      receiver.eligible = true;
    }
  }

  /** Returns the methods with an eligible call. */
  List<WriterBinding> listBindings() {
    return List.of(bindings.toArray(new WriterBinding[0]));
  }

  @Override
  public @Nullable RestoredCall restoreCall(SerializedCall call, int tag)
      throws UnrecoverableCallException {
    String signature = StreamKey.getTarget(call.writer());
    if (!WriterMethod.isNamedBy(configuredWriter, signature)) {
      throw new UnrecoverableCallException(
          "they were passed to " + signature + ", which is not the writer now");
    }
    List<ReceiverReference> candidates = receivers.listEligible();
    if (tag != 0 && !receivers.isShared()) {
      ReceiverReference tagged = receivers.findByTag(tag);
      if (tagged == null) {
        throw new UnrecoverableCallException(
            "the writer had several receivers, and the call's receiver is unknown (receivers = shared declares that all receivers with the same names and addresses are interchangeable)");
      }
      candidates = List.of(tagged);
    }
    RestoredCall restored = restoreOn(candidates, call, StreamKey.getStoreId(call.writer()));
    if (restored == null && hasStoppedWaiting(signature)) {
      throw new UnrecoverableCallException(
          "no receiver has the names and addresses of the store that they were meant for (a hand-back under receivers = shared writes them to this JVM's only store)");
    }
    return restored;
  }

  /** A store that has moved has another id, and only the user can tell that it is the same. */
  @Override
  public @Nullable RestoredCall restoreHandedBack(SerializedCall call)
      throws UnrecoverableCallException {
    return receivers.isShared()
            && !receivers.hasMultipleReceivers()
            && hasStoppedWaiting(StreamKey.getTarget(call.writer()))
        ? restoreOn(receivers.listEligible(), call, "")
        : restoreCall(call, call.receiver());
  }

  private boolean hasStoppedWaiting(String signature) {
    if (listBindings().stream()
        .noneMatch(binding -> binding.getWriter().signature().equals(signature))) {
      return false;
    }
    return System.nanoTime()
            - firstMismatchNanos.updateAndGet(nanos -> nanos == 0 ? System.nanoTime() : nanos)
        >= OWN_STORE_TIMEOUT_NANOS;
  }

  /** An empty {@code storeId} matches any receiver. Returns null if none matches. */
  private @Nullable RestoredCall restoreOn(
      List<ReceiverReference> candidates, SerializedCall call, String storeId)
      throws UnrecoverableCallException {
    for (WriterBinding binding : listBindings()) {
      for (ReceiverReference receiver : candidates) {
        Object owner = receiver.get();
        if (owner != null
            && binding.getWriter().accepts(StreamKey.getTarget(call.writer()), owner)
            && (storeId.isEmpty() || storeId.equals(receiver.getStoreId(owner)))) {
          try {
            WriterInvoker sink = WriterInvoker.ofStored(binding, owner, call.context());
            @Nullable Object[] records = binding.getCodec().decode(call.records());
            var key =
                new StreamKey(
                    binding.getSignature(receiver.getStoreId(owner)),
                    receiver.number,
                    sink.encodeStreamValues());
            return new RestoredCall(
                key,
                sink,
                records,
                keys.readLanes(records, binding),
                keys.readIds(records, binding));
          } catch (CodecException | PassThroughException e) {
            throw new UnrecoverableCallException(e.getMessage());
          }
        }
      }
    }
    return null;
  }

  @Override
  public int getTag(int receiver) {
    return receivers.getTag(receiver);
  }

  @Override
  public boolean hasMultipleReceivers() {
    return receivers.hasMultipleReceivers();
  }
}
