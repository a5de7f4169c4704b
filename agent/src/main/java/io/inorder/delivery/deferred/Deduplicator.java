package io.inorder.delivery.deferred;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.Clock;
import io.inorder.delivery.StreamKey;
import io.inorder.delivery.deferred.buffer.PendingCall;
import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.delivery.deferred.journal.DeduplicationCache;
import io.inorder.delivery.deferred.journal.DeduplicationLog;
import io.inorder.delivery.deferred.journal.SerializedValues;
import io.inorder.metrics.PipelineStats;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Remembers record ids, so that a duplicate is written once. An id is scoped to its stream's
 * receiver and values. Without {@code id}, all methods do nothing. Thread-safe.
 */
final class Deduplicator {
  /** The first byte of a scoped id. No unscoped id starts with it. */
  private static final byte SCOPE_MARKER = 0;

  private final boolean enabled;
  private final String pipelineName;
  private final long maxAgeNanos;
  private final long maxBytes;
  private final DeduplicationCache cache;
  private final PipelineStats stats;
  private final Clock clock;
  private volatile @Nullable DeduplicationLog persistentLog;

  Deduplicator(PipelineConfig config, long maxBytes, PipelineStats stats, Clock clock) {
    this.enabled = config.get(PipelineKeys.ID).isPresent();
    this.pipelineName = config.getName();
    this.maxAgeNanos = config.get(PipelineKeys.ID_MEMORY).toNanos();
    this.maxBytes = maxBytes;
    this.cache = new DeduplicationCache(maxAgeNanos, maxBytes);
    this.stats = stats;
    this.clock = clock;
  }

  /** Opens the log of written ids, and with {@code load} reads the ids of previous runs. */
  synchronized void openLog(DataDirectory directory, boolean load) {
    if (enabled) {
      var opened = new DeduplicationLog(directory, pipelineName, maxAgeNanos, maxBytes);
      if (load) {
        opened.loadInto(cache, clock.getNanos());
      }
      persistentLog = opened;
    }
  }

  /** Deletes the log, if it is open, and stops appending to it. */
  void discardLog() {
    withLog(DeduplicationLog::discard);
  }

  void close() {
    withLog(DeduplicationLog::close);
  }

  /**
   * Prefixes {@code ids} in place with the receiver, store and values of {@code key}, and returns
   * them.
   */
  byte @Nullable [] @Nullable [] addScope(byte @Nullable [] @Nullable [] ids, StreamKey key) {
    if (ids == null) {
      return null;
    }
    String storeId = StreamKey.getStoreId(key.signature());
    DeduplicationLog opened = persistentLog;
    byte[] store =
        opened == null || opened.isFirstStore(storeId)
            ? new byte[0]
            : ("@" + storeId).getBytes(UTF_8);
    if (key.receiver() == 0 && key.values() == null && store.length == 0) {
      return ids;
    }
    byte[] context =
        key.values() instanceof SerializedValues encoded ? encoded.bytes() : new byte[0];
    byte[] values =
        ByteBuffer.allocate(context.length + store.length).put(context).put(store).array();
    for (int i = 0; i < ids.length; i++) {
      byte[] id = ids[i];
      if (id != null) {
        ids[i] =
            ByteBuffer.allocate(1 + 2 * Integer.BYTES + values.length + id.length)
                .put(SCOPE_MARKER)
                .putInt(key.receiver())
                .putInt(values.length)
                .put(values)
                .put(id)
                .array();
      }
    }
    return ids;
  }

  /** Remembers the ids at {@code indexes}. Removes those already known from {@code indexes}. */
  synchronized void claimIds(PendingCall call, BitSet indexes) {
    long nowNanos = clock.getNanos();
    int count = indexes.cardinality();
    for (int i = indexes.nextSetBit(0); call.ids != null && i >= 0; i = indexes.nextSetBit(i + 1)) {
      byte[] id = call.ids[i];
      if (id != null && !cache.add(id, nowNanos)) {
        indexes.clear(i);
      }
    }
    stats.countDuplicates(count - indexes.cardinality());
  }

  /** Forgets claimed ids whose records were not written. */
  synchronized void releaseIds(PendingCall call, BitSet indexes) {
    listIds(Map.of(call, indexes)).forEach(cache::remove);
  }

  /** Remembers, also for later runs, the ids of records that their caller wrote. */
  void addWrittenIds(PendingCall call, BitSet indexes) {
    synchronized (this) {
      long nowNanos = clock.getNanos();
      listIds(Map.of(call, indexes)).forEach(id -> cache.add(id, nowNanos));
    }
    persistIds(Map.of(call, indexes));
  }

  /** Stores the claimed ids of written records for later runs. */
  void persistIds(Map<PendingCall, BitSet> indexesByCall) {
    withLog(opened -> opened.append(listIds(indexesByCall)));
  }

  synchronized long getEarlyEvictionCount() {
    return cache.getEarlyEvictionCount();
  }

  private void withLog(Consumer<DeduplicationLog> action) {
    DeduplicationLog opened = persistentLog;
    if (opened != null) {
      action.accept(opened);
    }
  }

  private static List<byte[]> listIds(Map<PendingCall, BitSet> indexesByCall) {
    List<byte[]> ids = new ArrayList<>();
    indexesByCall.forEach((call, indexes) -> {
      byte[] @Nullable [] callIds = call.ids;
      if (callIds != null) {
        indexes.stream().mapToObj(i -> callIds[i]).filter(Objects::nonNull).forEach(ids::add);
      }
    });
    return ids;
  }
}
