package io.inorder.delivery.deferred.buffer;

import io.inorder.delivery.StreamKey;
import io.inorder.order.Window;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A pipeline's streams. An idle stream keeps its watermark until it is evicted, in LRU order. */
final class StreamRegistry {
  static final int MAX_STREAM_COUNT = 1024;

  private final Map<StreamKey, StreamState> streamsByKey =
      new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);

  /** The streams with unfinished calls. */
  final Deque<StreamState> active = new ArrayDeque<>();

  private final Map<String, StreamState.Cursors> cursorsByTarget = new HashMap<>();
  private final BufferSettings settings;
  private @Nullable StreamState lastUsed;

  Window window;

  /** The previous run's watermark, which is the initial floor of each stream. */
  long restoredFloor = Long.MIN_VALUE;

  StreamRegistry(BufferSettings settings) {
    this.settings = settings;
    this.window = settings.createWindow(Window.INITIAL_WINDOW_NANOS);
  }

  /** Returns null if {@code MAX_STREAM_COUNT} other streams are active. */
  @Nullable StreamState getOrCreate(StreamKey key) {
    if (lastUsed != null && lastUsed.key.equals(key)) {
      return lastUsed;
    }
    StreamState stream = streamsByKey.get(key);
    if (stream == null && (streamsByKey.size() < MAX_STREAM_COUNT || evictIdleStream())) {
      stream =
          new StreamState(
              key,
              settings,
              window,
              cursorsByTarget.computeIfAbsent(
                  StreamKey.getTarget(key.signature()),
                  _ -> new StreamState.Cursors(settings.laneCount())));
      streamsByKey.put(key, stream);
    }
    lastUsed = stream;
    return stream;
  }

  @Nullable StreamState findActive(StreamKey key) {
    StreamState stream = streamsByKey.get(key);
    return stream == null || stream.unfinishedCalls.isEmpty() ? null : stream;
  }

  Collection<StreamState> getAll() {
    return streamsByKey.values();
  }

  /**
   * Moves the first active stream to the back and returns it. Selection thus serves streams in
   * turn, and does not examine one without a batch again before all others.
   */
  StreamState rotateActive() {
    StreamState first = active.removeFirst();
    active.addLast(first);
    return first;
  }

  private boolean evictIdleStream() {
    for (Iterator<StreamState> iterator = streamsByKey.values().iterator(); iterator.hasNext(); ) {
      if (iterator.next().unfinishedCalls.isEmpty()) {
        iterator.remove();
        return true;
      }
    }
    return false;
  }
}
