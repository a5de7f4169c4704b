package io.inorder.metrics;

import io.inorder.metrics.MetricsAccumulator.Count;
import java.util.function.Supplier;

/**
 * Receives a pipeline's measurements, once a batch. Thread-safe; its lock is never held while other
 * code runs, so it may be called under any lock. That lock also guards the cursors.
 */
public final class PipelineStats {
  /** A running maximum that no record exceeds for this many ticks is treated as an outlier. */
  private static final long MAXIMUM_LIFETIME_TICKS = 60;

  private final String name;
  private final Supplier<Gauges> gauges;
  private MetricsAccumulator recent = new MetricsAccumulator();
  private long tickCount;
  private volatile String diagnosis = "";
  private long countingSinceNanos = System.nanoTime();

  public PipelineStats(String name, Supplier<Gauges> gauges) {
    this.name = name;
    this.gauges = gauges;
  }

  /** The next timestamps of a stream, as the application passed them to the writer. */
  public synchronized void recordInput(DisorderStats.Cursor stream, long[] timestamps, int count) {
    stream.expireMaximum(tickCount, MAXIMUM_LIFETIME_TICKS);
    recent.getInputDisorder().add(stream, timestamps, 0, count);
  }

  /** The next timestamps of a stream or lane, as the real writer received them. */
  public synchronized int recordOutput(DisorderStats.Cursor lane, long[] timestamps, int count) {
    lane.expireMaximum(tickCount, MAXIMUM_LIFETIME_TICKS);
    DisorderStats output = recent.getOutputDisorder();
    long previousCount = output.getAdjacentRegressions();
    output.add(lane, timestamps, 0, count);
    return (int) (output.getAdjacentRegressions() - previousCount);
  }

  /** Sets the sentence that explains the remaining disorder and names its remedy. */
  public void setDiagnosis(String diagnosis) {
    this.diagnosis = diagnosis;
  }

  String getDiagnosis() {
    return diagnosis;
  }

  /** For each record, how long before its arrival the first newer record had arrived. */
  public synchronized void recordLateness(long[] nanos, int count) {
    int runStart = 0;
    for (int i = 1; i <= count; i++) {
      if (i == count || nanos[i] != nanos[runStart]) {
        recent.getLateness().add(nanos[runStart], i - runStart);
        runStart = i;
      }
    }
  }

  public synchronized void recordHoldTime(long holdNanos, int recordCount) {
    recent.getHoldTime().add(holdNanos, recordCount);
  }

  /** Any call of the real writer, whichever thread made it. */
  public synchronized void recordWriterCall(long durationNanos, int recordCount) {
    recent.add(Count.WRITER_CALLS, 1);
    recent.add(Count.WRITER_RECORDS, recordCount);
    recent.add(Count.WRITER_NANOS, durationNanos);
  }

  public synchronized void countLate(long recordCount) {
    recent.add(Count.LATE, recordCount);
  }

  public synchronized void countUnreadable(long recordCount) {
    recent.add(Count.UNREADABLE, recordCount);
  }

  public synchronized void countDuplicates(long recordCount) {
    recent.add(Count.DUPLICATES, recordCount);
  }

  public synchronized void countDeadLetters(long recordCount) {
    recent.add(Count.DEAD_LETTERS, recordCount);
  }

  public synchronized void countReleasedEarly(long recordCount) {
    recent.add(Count.RELEASED_EARLY, recordCount);
  }

  public synchronized void countWriteFailure() {
    recent.add(Count.WRITE_FAILURES, 1);
  }

  /**
   * Counts one passed-through call. {@code reason} becomes a label, so it must be from a fixed set.
   */
  public synchronized void countPassThrough(String reason) {
    recent.addPassedThrough(reason, 1);
  }

  String getName() {
    return name;
  }

  Gauges readGauges() {
    return gauges.get();
  }

  /** Returns the time since the last {@link #swapAccumulator}. */
  synchronized long getUncollectedNanos() {
    return System.nanoTime() - countingSinceNanos;
  }

  /** Returns the current accumulator and replaces it with {@code empty}. */
  synchronized MetricsAccumulator swapAccumulator(MetricsAccumulator empty) {
    MetricsAccumulator full = recent;
    recent = empty;
    tickCount++;
    countingSinceNanos = System.nanoTime();
    return full;
  }
}
