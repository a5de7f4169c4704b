package io.inorder.delivery.deferred.buffer;

import static java.util.Objects.requireNonNull;

/** A batch that can be taken now. With a {@code count} of 0, it is the retry of a failed batch. */
public record BatchSelection(LaneState lane, int count, boolean late, boolean early) {
  public BatchSink getSink() {
    return requireNonNull(lane.stream.sink);
  }
}
