package io.inorder.metrics;

import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** A pipeline's counters and histograms over one interval. Not thread-safe. */
public final class MetricsAccumulator {
  /** The plain counts. */
  public enum Count {
    LATE,
    UNREADABLE,
    DUPLICATES,
    DEAD_LETTERS,
    RELEASED_EARLY,
    WRITE_FAILURES,
    WRITER_CALLS,
    WRITER_RECORDS,
    WRITER_NANOS
  }

  private final DisorderStats in = new DisorderStats(DurationHistogram.COARSE);
  private final DisorderStats out = new DisorderStats(DurationHistogram.COARSE);
  private final DurationHistogram lateness = new DurationHistogram(DurationHistogram.COARSE);
  private final DurationHistogram hold = new DurationHistogram(DurationHistogram.COARSE);
  private final long[] counts = new long[Count.values().length];
  private final Map<String, Long> passedThrough = new TreeMap<>();

  /** Disorder as the application calls the writer. */
  public DisorderStats getInputDisorder() {
    return in;
  }

  /** Disorder as the real writer receives it. */
  public DisorderStats getOutputDisorder() {
    return out;
  }

  /** For each record, the smallest window that puts it in order. */
  public DurationHistogram getLateness() {
    return lateness;
  }

  /** For each record, how long the agent held it. */
  public DurationHistogram getHoldTime() {
    return hold;
  }

  @SuppressWarnings("EnumOrdinal") // An EnumMap would box on the callers' path.
  public long get(Count count) {
    return counts[count.ordinal()];
  }

  /** The number of passed-through calls, by reason. */
  public Map<String, Long> getPassedThrough() {
    return Collections.unmodifiableMap(passedThrough);
  }

  @SuppressWarnings("EnumOrdinal")
  void add(Count count, long amount) {
    counts[count.ordinal()] += amount;
  }

  public void add(MetricsAccumulator other) {
    in.add(other.in);
    out.add(other.out);
    lateness.add(other.lateness);
    hold.add(other.hold);
    for (int i = 0; i < counts.length; i++) {
      counts[i] += other.counts[i];
    }
    other.passedThrough.forEach(this::addPassedThrough);
  }

  void addPassedThrough(String reason, long calls) {
    passedThrough.merge(reason, calls, Long::sum);
  }

  boolean isEmpty() {
    return in.getRowCount() == 0
        && out.getRowCount() == 0
        && passedThrough.isEmpty()
        && Arrays.stream(counts).allMatch(count -> count == 0);
  }

  void clear() {
    in.clear();
    out.clear();
    lateness.clear();
    hold.clear();
    Arrays.fill(counts, 0);
    passedThrough.clear();
  }
}
