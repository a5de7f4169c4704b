package io.inorder.metrics;

import io.inorder.config.Mode;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/**
 * Collects what one pipeline has counted, into totals and history buckets. A bucket ends at each
 * five minutes of the wall clock and when the mode changes. Thread-safe.
 */
final class PipelineMetricsCollector {
  private static final long BUCKET_MILLIS = TimeUnit.MINUTES.toMillis(5);
  private static final long SAMPLE_MILLIS = 5_000;

  /** The first sample is unrepresentative, because the application is warming up. */
  private static final int BUSY_SAMPLES_BEFORE_WARNING = 2;

  private final PipelineStats stats;
  private final Consumer<HistoryBucket> bucketConsumer;
  private final MetricsAccumulator total = new MetricsAccumulator();
  private MetricsAccumulator spare = new MetricsAccumulator();
  private Gauges gauges;
  private volatile Gauges latestGauges;
  private long collectedNanos;
  private boolean wasIdle = true;
  private int busySampleCount;

  private MetricsAccumulator bucket = new MetricsAccumulator();
  private final List<HistorySample> samples = new ArrayList<>();
  private long bucketStartMillis;
  private long peakHeld;
  private HistorySample sample;

  PipelineMetricsCollector(
      PipelineStats stats, Consumer<HistoryBucket> bucketConsumer, long wallMillis, long nowNanos) {
    this.stats = stats;
    this.bucketConsumer = bucketConsumer;
    // The pipeline may not be fully constructed, so its gauges are not read yet.
    gauges = new Gauges(Mode.OBSERVE, 0, 0, 0, 0, 0, 0);
    latestGauges = gauges;
    collectedNanos = nowNanos;
    bucketStartMillis = wallMillis;
    sample = HistorySample.createEmpty(wallMillis);
  }

  PipelineStats getStats() {
    return stats;
  }

  String getName() {
    return stats.getName();
  }

  /** Takes the pipeline's lock, so it is separate from {@link #collect}, which blocks scrapes. */
  void readGauges() {
    latestGauges = stats.readGauges();
  }

  synchronized void collect(long wallMillis, long nowNanos) {
    Gauges now = latestGauges;
    MetricsAccumulator recent = stats.swapAccumulator(spare);
    long millis = TimeUnit.NANOSECONDS.toMillis(nowNanos - collectedNanos);
    collectedNanos = nowNanos;
    boolean switched = now.mode() != gauges.mode();
    // The interval of a mode switch mixes both modes; its disorder is not attributed to ORDER.
    if (switched && (gauges.mode() == Mode.ORDER || (wasIdle && bucket.isEmpty()))) {
      finishBucket(wallMillis - millis);
      switched = false;
    }
    if (!switched) {
      gauges = now;
    }
    wasIdle = recent.isEmpty();
    total.add(recent);
    bucket.add(recent);
    peakHeld = Math.max(peakHeld, gauges.heldRecords());
    sample = sample.plus(millis, recent);
    recent.clear();
    spare = recent;
    if (switched || wallMillis / BUCKET_MILLIS != bucketStartMillis / BUCKET_MILLIS) {
      finishBucket(wallMillis);
    } else if (sample.durationMillis() >= SAMPLE_MILLIS) {
      warnIfBusy();
      finishSample(wallMillis);
    }
    gauges = now;
  }

  /** Collects for the last time. */
  synchronized void finish(long wallMillis, long nowNanos) {
    collect(wallMillis, nowNanos);
    finishBucket(wallMillis);
  }

  private void finishBucket(long wallMillis) {
    getOpenBucket().ifPresent(bucketConsumer);
    bucket = new MetricsAccumulator();
    samples.clear();
    peakHeld = 0;
    bucketStartMillis = wallMillis;
    sample = HistorySample.createEmpty(wallMillis);
  }

  private void finishSample(long wallMillis) {
    if (!sample.isIdle()) {
      samples.add(sample);
    }
    sample = HistorySample.createEmpty(wallMillis);
  }

  private void warnIfBusy() {
    if (busySampleCount == BUSY_SAMPLES_BEFORE_WARNING) {
      return;
    }
    boolean busy =
        gauges.mode() == Mode.OBSERVE
            && sample.getBusyFraction() >= HistorySample.SATURATION_FRACTION;
    busySampleCount = busy ? busySampleCount + 1 : 0;
    if (busySampleCount == BUSY_SAMPLES_BEFORE_WARNING) {
      LoggerFactory.getLogger("inorder")
          .warn(
              "Pipeline {}: one writer would be {}% busy. With mode = order and one lane, callers"
                  + " would wait, and a queue that drops when full may drop. Set pipeline.{}.key"
                  + " and pipeline.{}.lanes to write concurrently.",
              getName(), Math.round(sample.getBusyFraction() * 100), getName(), getName());
    }
  }

  /** Returns the open bucket unless it is empty. The next {@link #collect} mutates it. */
  synchronized Optional<HistoryBucket> getOpenBucket() {
    if (bucket.isEmpty()) {
      return Optional.empty();
    }
    List<HistorySample> all = new ArrayList<>(samples);
    if (!sample.isIdle()) {
      all.add(sample);
    }
    return Optional.of(
        new HistoryBucket(
            getName(),
            gauges.mode(),
            bucketStartMillis,
            gauges.windowNanos(),
            peakHeld,
            bucket,
            all));
  }

  synchronized boolean hasSeenRecords() {
    return total.getInputDisorder().getRowCount() > 0;
  }

  synchronized PipelineStatus getStatus() {
    Map<Metric, Number> metrics = new EnumMap<>(Metric.class);
    for (Metric metric : Metric.values()) {
      metrics.put(metric, metric.readValue(total, gauges));
    }
    return new PipelineStatus(
        getName(),
        gauges.mode().toString(),
        metrics,
        new TreeMap<>(total.getPassedThrough()),
        stats.getDiagnosis());
  }

  /** Applies {@code reader} to the totals, under the lock. */
  synchronized <T> T readTotal(Function<MetricsAccumulator, T> reader) {
    return reader.apply(total);
  }
}
