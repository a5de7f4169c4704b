package io.inorder.metrics;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/**
 * A distribution of durations, in bounded memory. Arguments and results are nanoseconds; values are
 * stored as microseconds, rounded up, with a fixed number of significant digits. Not thread-safe.
 */
public final class DurationHistogram {
  /** Within 1%, in some 20 KB for values up to a minute. */
  public static final int COARSE = 2;

  /** Within 0.01%, in a few megabytes. */
  public static final int FINE = 4;

  private Histogram micros;
  private long maxNanos;
  private double sumNanos;

  public DurationHistogram(int significantDigits) {
    micros = new Histogram(significantDigits);
  }

  public void add(long nanos, long count) {
    if (count <= 0) {
      return;
    }
    long value = Math.max(0, nanos);
    micros.recordValueWithCount(value == 0 ? 0 : (value - 1) / 1000 + 1, count);
    maxNanos = Math.max(maxNanos, value);
    sumNanos += (double) value * count;
  }

  public void add(DurationHistogram other) {
    if (other.getCount() > 0) {
      micros.add(other.micros);
      maxNanos = Math.max(maxNanos, other.maxNanos);
      sumNanos += other.sumNanos;
    }
  }

  public long getCount() {
    return micros.getTotalCount();
  }

  /** The largest value, exactly; 0 if there is none. */
  public long getMaxNanos() {
    return maxNanos;
  }

  public double getSumNanos() {
    return sumNanos;
  }

  /** Returns the percentile, with as many trailing zeros as the precision allows. */
  public long getPercentileNanos(double percent) {
    long highest = micros.getValueAtPercentile(percent);
    if (highest > maxNanos / 1000) {
      return maxNanos;
    }
    long value = highest;
    for (long step = 10; step <= highest; step *= 10) {
      if (micros.valuesAreEquivalent(highest, highest / step * step)) {
        value = highest / step * step;
      }
    }
    return value * 1000;
  }

  /** How many values exceed {@code nanos}. One that equals it within the precision does not. */
  public long countAbove(long nanos) {
    return nanos >= maxNanos ? 0 : getCount() - micros.getCountBetweenValues(0, nanos / 1000);
  }

  /** The fraction of values that exceed {@code nanos}, from 0 to 1. */
  public double getFractionAbove(long nanos) {
    return getCount() == 0 ? 0 : (double) countAbove(nanos) / getCount();
  }

  void clear() {
    if (getCount() > 0) {
      micros.reset();
      maxNanos = 0;
      sumNanos = 0;
    }
  }

  /** HdrHistogram's compressed form, in Base64. */
  String encode() {
    ByteBuffer buffer = ByteBuffer.allocate(micros.getNeededByteBufferCapacity());
    int length = micros.encodeIntoCompressedByteBuffer(buffer);
    return Base64.getEncoder().encodeToString(Arrays.copyOf(buffer.array(), length));
  }

  /**
   * Replaces the values with the result of {@link #encode}, whose exact maximum and sum are stored
   * separately.
   */
  void decode(String encoded, long max, double sum) throws DataFormatException {
    ByteBuffer buffer = ByteBuffer.wrap(Base64.getDecoder().decode(encoded));
    micros = Histogram.decodeFromCompressedByteBuffer(buffer, 0);
    micros.setAutoResize(true);
    maxNanos = max;
    sumNanos = sum;
  }
}
