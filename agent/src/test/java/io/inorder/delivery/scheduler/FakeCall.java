package io.inorder.delivery.scheduler;

import io.inorder.delivery.StreamKey;
import io.inorder.delivery.WriteCall;
import java.util.Arrays;

/** A call with the given timestamps, whose records match no enqueue by identity. */
final class FakeCall implements WriteCall {
  private final int[] lanes;
  private final long[] timestamps;
  private final long[] sequences;

  FakeCall(int[] lanes, long... timestamps) {
    this.lanes = lanes;
    this.timestamps = timestamps;
    this.sequences = new long[timestamps.length];
    Arrays.fill(sequences, Long.MIN_VALUE);
  }

  @Override
  public StreamKey getStreamKey() {
    return new StreamKey("write", 0, null);
  }

  @Override
  public Object[] getRecords() {
    return Arrays.stream(timestamps).boxed().toArray();
  }

  @Override
  public long[] getTimestamps() {
    return timestamps;
  }

  @Override
  public long[] getSequences() {
    return sequences;
  }

  @Override
  public int[] getLanes() {
    return lanes;
  }

  @Override
  public Object invoke() {
    throw new UnsupportedOperationException("The scheduler does not invoke calls");
  }
}
