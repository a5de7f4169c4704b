package io.inorder.intercept.jdbc;

import io.inorder.config.Mode;
import io.inorder.delivery.CallerThreadDelivery;
import io.inorder.delivery.StreamKey;
import io.inorder.delivery.WriteTurn;
import java.util.concurrent.TimeUnit;

/**
 * The stream that an insert belongs to.
 *
 * @param countsInput false if the delivery has counted these rows as input already
 */
record Route(
    String pipelineName,
    StreamKey streamKey,
    CallerThreadDelivery delivery,
    Mode mode,
    boolean countsInput) {
  static final long[] NO_TIMESTAMPS = {};

  /** An insert's route and the keys of its rows. */
  record Match(Route route, RowKeys keys) {}

  boolean mayCapture() {
    return mode == Mode.SORT || mode == Mode.ORDER;
  }

  boolean hasSameStream(Route other) {
    return delivery.equals(other.delivery) && streamKey.equals(other.streamKey);
  }

  long[] getInputTimestamps(RowKeys keys) {
    return countsInput ? keys.timestamps() : NO_TIMESTAMPS;
  }

  /** Blocks until the rows may be executed for real. */
  WriteTurn acquireTurn(RowKeys keys, boolean inTransaction) {
    return acquireTurn(keys, inTransaction, /* queryTimeoutSeconds= */ 0);
  }

  /** Waits no longer than {@code queryTimeoutSeconds}, unless that is 0. */
  WriteTurn acquireTurn(RowKeys keys, boolean inTransaction, int queryTimeoutSeconds) {
    RowsCall call =
        new RowsCall(streamKey, keys, getInputTimestamps(keys)) {
          @Override
          public boolean isInTransaction() {
            return inTransaction;
          }

          @Override
          public long getTimeoutNanos() {
            return TimeUnit.SECONDS.toNanos(queryTimeoutSeconds);
          }
        };
    return delivery.acquire(call, null);
  }
}
