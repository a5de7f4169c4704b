package io.inorder.intercept.jdbc;

import io.inorder.delivery.StreamKey;
import io.inorder.delivery.WriteCall;
import io.inorder.intercept.jdbc.dialect.Cancellation;
import org.jspecify.annotations.Nullable;

/** Describes rows to a delivery. Unless it is overridden, it only takes turns. */
class RowsCall implements WriteCall {
  private final StreamKey streamKey;
  private final RowKeys keys;
  private final long[] inputTimestamps;

  /** {@code inputTimestamps} is empty if the rows were counted as input already. */
  RowsCall(StreamKey streamKey, RowKeys keys, long[] inputTimestamps) {
    this.streamKey = streamKey;
    this.keys = keys;
    this.inputTimestamps = inputTimestamps;
  }

  final RowKeys getKeys() {
    return keys;
  }

  @Override
  public final StreamKey getStreamKey() {
    return streamKey;
  }

  @Override
  public final @Nullable Object[] getRecords() {
    return keys.records();
  }

  @Override
  public final long[] getTimestamps() {
    return keys.timestamps();
  }

  @Override
  public final long[] getSequences() {
    return keys.sequences();
  }

  @Override
  public final int @Nullable [] getLanes() {
    return keys.lanes();
  }

  @Override
  public final long[] getInputTimestamps() {
    return inputTimestamps;
  }

  @Override
  public final boolean isCancelled() {
    return Cancellation.isRequested();
  }

  @Override
  public @Nullable Object invoke() throws Throwable {
    throw new UnsupportedOperationException("The caller executes its own statement");
  }
}
