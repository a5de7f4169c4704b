package io.inorder.metrics;

import io.inorder.metrics.MetricsAccumulator.Count;
import java.util.Locale;

/** Every counter and gauge of a pipeline, declared once for the status file, JMX and Prometheus. */
public enum Metric {
  RECORDS_IN(Kind.COUNTER, "Records that the application passed to the writer."),
  ADJACENT_REGRESSIONS_IN(Kind.COUNTER, "Records passed in that were older than the one before."),
  BEHIND_MAX_IN(Kind.COUNTER, "Records passed in that were older than any before."),
  RECORDS_OUT(Kind.COUNTER, "Records that the real writer received."),
  ADJACENT_REGRESSIONS_OUT(Kind.COUNTER, "Records written that were older than the one before."),
  BEHIND_MAX_OUT(Kind.COUNTER, "Records written that were older than any before."),
  LATE_RECORDS(Kind.COUNTER, "Records that arrived too late to be ordered."),
  UNREADABLE_RECORDS(Kind.COUNTER, "Records whose timestamp could not be read."),
  DUPLICATE_RECORDS(Kind.COUNTER, "Records skipped because their id was already written."),
  DEAD_LETTER_RECORDS(Kind.COUNTER, "Records that became dead letters."),
  RELEASED_EARLY_RECORDS(Kind.COUNTER, "Records written early because the buffer was full."),
  IDS_EVICTED_EARLY(Kind.COUNTER, "Ids evicted before id-memory had passed, to bound memory."),
  WRITER_CALLS(Kind.COUNTER, "Calls of the real writer."),
  WRITE_FAILURES(Kind.COUNTER, "Calls of the real writer that failed."),
  WRITER_BUSY_SECONDS(Kind.COUNTER, "Time inside the real writer, summed over all threads."),
  HELD_RECORDS(Kind.GAUGE, "Records that the agent holds now."),
  WINDOW_SECONDS(Kind.GAUGE, "The window in use, or the one that auto would use."),
  WATERMARK_LAG_SECONDS(Kind.GAUGE, "Lag of the watermark."),
  JOURNAL_BYTES(Kind.GAUGE, "Size of the journal on disk."),
  DEAD_LETTERS_KEPT(Kind.GAUGE, "Dead letters that have not been handed back.");

  enum Kind {
    COUNTER,
    GAUGE
  }

  final Kind kind;
  final String help;

  Metric(Kind kind, String help) {
    this.kind = kind;
    this.help = help;
  }

  /** The name in JSON and, with a prefix, in Prometheus. */
  public String getKey() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Seconds are a {@code Double}, all else a {@code Long}. */
  boolean isSeconds() {
    return name().endsWith("_SECONDS");
  }

  Number readValue(MetricsAccumulator total, Gauges gauges) {
    long value =
        switch (this) {
          case RECORDS_IN -> total.getInputDisorder().getRowCount();
          case ADJACENT_REGRESSIONS_IN -> total.getInputDisorder().getAdjacentRegressions();
          case BEHIND_MAX_IN -> total.getInputDisorder().getBehindMaxCount();
          case RECORDS_OUT -> total.getOutputDisorder().getRowCount();
          case ADJACENT_REGRESSIONS_OUT -> total.getOutputDisorder().getAdjacentRegressions();
          case BEHIND_MAX_OUT -> total.getOutputDisorder().getBehindMaxCount();
          case LATE_RECORDS -> total.get(Count.LATE);
          case UNREADABLE_RECORDS -> total.get(Count.UNREADABLE);
          case DUPLICATE_RECORDS -> total.get(Count.DUPLICATES);
          case DEAD_LETTER_RECORDS -> total.get(Count.DEAD_LETTERS);
          case RELEASED_EARLY_RECORDS -> total.get(Count.RELEASED_EARLY);
          case IDS_EVICTED_EARLY -> gauges.idsEvictedEarly();
          case WRITER_CALLS -> total.get(Count.WRITER_CALLS);
          case WRITE_FAILURES -> total.get(Count.WRITE_FAILURES);
          case WRITER_BUSY_SECONDS -> total.get(Count.WRITER_NANOS);
          case HELD_RECORDS -> gauges.heldRecords();
          case WINDOW_SECONDS -> gauges.windowNanos();
          case WATERMARK_LAG_SECONDS -> gauges.watermarkLagNanos();
          case JOURNAL_BYTES -> gauges.journalBytes();
          case DEAD_LETTERS_KEPT -> gauges.deadLettersKept();
        };
    if (isSeconds()) {
      return value / 1e9;
    }
    return value;
  }
}
