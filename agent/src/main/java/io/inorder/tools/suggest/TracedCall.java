package io.inorder.tools.suggest;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.inorder.metrics.ObservedInsert;
import io.inorder.metrics.ObservedInsert.Obstacle;
import io.inorder.order.Watermark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * An observed transaction as a delivery would receive it.
 *
 * @param timestamps the readable values of one column; at least one
 * @param arrivalNanos when it would ask for its turn: at its commit if {@code mergeable}, else at
 *     its first insert
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record TracedCall(
    long threadId, long[] timestamps, long arrivalNanos, long endNanos, boolean mergeable) {
  /** Returns the calls of each stream of {@code trace}, in the order of their first inserts. */
  static Collection<List<TracedCall>> groupByStream(List<ObservedInsert> trace, int columnIndex) {
    var callsByStream = new LinkedHashMap<Integer, List<TracedCall>>();
    for (List<ObservedInsert> inserts :
        trace.stream()
            .collect(groupingBy(insert -> insert.transaction().id(), LinkedHashMap::new, toList()))
            .values()) {
      long[] timestamps =
          inserts.stream()
              .flatMapToLong(insert -> Arrays.stream(insert.timestamps()[columnIndex]))
              .filter(timestamp -> timestamp != Watermark.UNREADABLE)
              .toArray();
      ObservedInsert.Transaction transaction = inserts.getLast().transaction();
      boolean mergeable = transaction.obstacle() == Obstacle.NONE;
      long arrivalNanos =
          mergeable
              ? transaction.endNanos() - transaction.busyNanos()
              : inserts.getFirst().startNanos();
      if (timestamps.length > 0) {
        callsByStream
            .computeIfAbsent(transaction.streamId(), _ -> new ArrayList<>())
            .add(
                new TracedCall(
                    transaction.threadId(),
                    timestamps,
                    arrivalNanos,
                    transaction.endNanos(),
                    mergeable));
      }
    }
    return callsByStream.values();
  }

  long getDurationNanos() {
    return endNanos - arrivalNanos;
  }
}
