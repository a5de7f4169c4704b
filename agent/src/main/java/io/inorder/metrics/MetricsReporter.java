package io.inorder.metrics;

import io.inorder.config.Config;
import io.inorder.jvm.BestEffort;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Publishes the pipelines' metrics to the history, the status file, JMX and Prometheus. It has no
 * timer of its own, and starts nothing before the first {@link #publish}. A destination that fails
 * is logged once and does not affect the others. Thread-safe; call it with no pipeline's lock held.
 */
public final class MetricsReporter {
  private static final int TICKS_PER_SAVE = 5;

  /** Concurrent, because scrapes iterate over it without this object's lock. */
  private final Map<String, PipelineMetricsCollector> collectors = new ConcurrentSkipListMap<>();

  private final List<HistoryBucket> finishedBuckets = new ArrayList<>();
  private final Exporters exporters;
  private long tickCount;
  private boolean historyRecovered;
  private List<PipelineStatus> savedPipelines = List.of();
  private boolean closed;

  /**
   * Creates a reporter.
   *
   * @param loadedClasses {@code Instrumentation::getAllLoadedClasses}; see {@link
   *     ExporterStartupGuard}
   */
  public MetricsReporter(ModeSetter modeSetter, Supplier<Class<?>[]> loadedClasses) {
    exporters =
        new Exporters(modeSetter, new ExporterStartupGuard(loadedClasses), collectors.values());
  }

  /**
   * Collects and publishes the metrics of exactly {@code pipelines}. Call it once a second, and
   * never from {@code premain}.
   *
   * @param dataDirectory null while it is unavailable; JMX and Prometheus do not need it
   */
  public synchronized void publish(
      Config config, Collection<PipelineStats> pipelines, @Nullable Path dataDirectory) {
    if (!closed) {
      collectMetrics(pipelines);
      saveFiles(dataDirectory);
      exporters.update(config);
    }
  }

  /** Appends the open buckets to the history, marks the agent as stopped and stops exporting. */
  public synchronized void close(
      Collection<PipelineStats> pipelines, @Nullable Path dataDirectory) {
    if (!closed) {
      closed = true;
      collectMetrics(pipelines);
      saveFiles(dataDirectory);
      exporters.close();
    }
  }

  private void collectMetrics(Collection<PipelineStats> pipelines) {
    for (PipelineStats stats : pipelines) {
      collectors.computeIfAbsent(stats.getName(), _ -> createCollector(stats));
    }
    for (PipelineMetricsCollector collector : List.copyOf(collectors.values())) {
      boolean removed = !pipelines.contains(collector.getStats());
      collector.readGauges();
      if (closed || removed) {
        collector.finish(System.currentTimeMillis(), System.nanoTime());
      } else {
        collector.collect(System.currentTimeMillis(), System.nanoTime());
      }
      if (removed) {
        collectors.remove(collector.getName());
      }
    }
  }

  /** Backdates the first sample, so that it spans the time in which its counts accumulated. */
  private PipelineMetricsCollector createCollector(PipelineStats stats) {
    long ageNanos = stats.getUncollectedNanos();
    long startMillis = System.currentTimeMillis() - TimeUnit.NANOSECONDS.toMillis(ageNanos);
    return new PipelineMetricsCollector(
        stats, finishedBuckets::add, startMillis, System.nanoTime() - ageNanos);
  }

  private void saveFiles(@Nullable Path dataDirectory) {
    if (dataDirectory != null) {
      boolean isDue = tickCount++ % TICKS_PER_SAVE == 0 || closed;
      if (isDue || !finishedBuckets.isEmpty()) {
        BestEffort.run("write the history", () -> saveHistory(new HistoryStore(dataDirectory)));
      }
      List<PipelineStatus> pipelines =
          collectors.values().stream().map(PipelineMetricsCollector::getStatus).toList();
      // An unchanged status is rewritten only to show that the agent is running.
      if (isDue || !pipelines.equals(savedPipelines)) {
        savedPipelines = pipelines;
        var status =
            new AgentStatus(ProcessHandle.current().pid(), Instant.now(), !closed, pipelines);
        BestEffort.run("write the status file", () -> status.write(dataDirectory));
      }
    }
    finishedBuckets.clear();
  }

  private void saveHistory(HistoryStore store) throws IOException {
    if (!historyRecovered) {
      historyRecovered = true;
      store.recover();
    }
    for (HistoryBucket bucket : finishedBuckets) {
      store.append(bucket);
    }
    store.replaceOpenBuckets(
        collectors.values().stream()
            .flatMap(collector -> collector.getOpenBucket().stream())
            .toList());
  }
}
