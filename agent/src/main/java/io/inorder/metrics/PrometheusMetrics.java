package io.inorder.metrics;

import io.inorder.config.Mode;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Converts the pipelines' metrics to Prometheus's model, which handles naming and escaping. */
final class PrometheusMetrics implements MultiCollector {
  private static final String PREFIX = "inorder_";
  private static final double[] BOUNDS_SECONDS = {
    0, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, Double.POSITIVE_INFINITY
  };

  private final Collection<PipelineMetricsCollector> collectors;

  /** Reads the live collection {@code watches} at each scrape. */
  PrometheusMetrics(Collection<PipelineMetricsCollector> collectors) {
    this.collectors = collectors;
  }

  @Override
  public MetricSnapshots collect() {
    List<PipelineStatus> pipelines =
        collectors.stream().map(PipelineMetricsCollector::getStatus).toList();
    List<MetricSnapshot> all = new ArrayList<>();
    for (Metric metric : Metric.values()) {
      all.add(
          metric.kind == Metric.Kind.COUNTER
              ? createCounter(metric, pipelines)
              : createGauge(metric, pipelines));
    }
    all.add(createModeGauge(pipelines));
    all.add(createPassThroughCounter(pipelines));
    all.add(
        createHistogram(
            "hold_seconds",
            "How long the agent held each record.",
            MetricsAccumulator::getHoldTime));
    all.add(
        createHistogram(
            "lateness_seconds",
            "The window that each record needs.",
            MetricsAccumulator::getLateness));
    return new MetricSnapshots(all);
  }

  private static MetricSnapshot createCounter(Metric metric, List<PipelineStatus> pipelines) {
    var family = CounterSnapshot.builder().name(PREFIX + metric.getKey()).help(metric.help);
    for (PipelineStatus pipeline : pipelines) {
      family.dataPoint(
          createCounterPoint(pipeline.get(metric).doubleValue(), createLabels(pipeline.name())));
    }
    return family.build();
  }

  private static MetricSnapshot createGauge(Metric metric, List<PipelineStatus> pipelines) {
    var family = GaugeSnapshot.builder().name(PREFIX + metric.getKey()).help(metric.help);
    for (PipelineStatus pipeline : pipelines) {
      family.dataPoint(
          createGaugePoint(pipeline.get(metric).doubleValue(), createLabels(pipeline.name())));
    }
    return family.build();
  }

  private static MetricSnapshot createModeGauge(List<PipelineStatus> pipelines) {
    var family =
        GaugeSnapshot.builder().name(PREFIX + "mode").help("1 for the mode in effect, else 0.");
    for (PipelineStatus pipeline : pipelines) {
      for (Mode mode : Mode.values()) {
        String name = mode.toString();
        family.dataPoint(
            createGaugePoint(
                name.equals(pipeline.mode()) ? 1 : 0,
                createLabels(pipeline.name()).add("mode", name)));
      }
    }
    return family.build();
  }

  private static MetricSnapshot createPassThroughCounter(List<PipelineStatus> pipelines) {
    var family =
        CounterSnapshot.builder()
            .name(PREFIX + "passed_through_calls")
            .help("Calls that were passed through to the writer without ordering.");
    for (PipelineStatus pipeline : pipelines) {
      for (Map.Entry<String, Long> calls : pipeline.passedThrough().entrySet()) {
        family.dataPoint(
            createCounterPoint(
                calls.getValue().doubleValue(),
                createLabels(pipeline.name()).add("reason", calls.getKey())));
      }
    }
    return family.build();
  }

  private MetricSnapshot createHistogram(
      String name, String help, Function<MetricsAccumulator, DurationHistogram> selector) {
    var family = HistogramSnapshot.builder().name(PREFIX + name).help(help);
    for (PipelineMetricsCollector collector : collectors) {
      family.dataPoint(
          collector.readTotal(
              total -> createBuckets(selector.apply(total), createLabels(collector.getName()))));
    }
    return family.build();
  }

  private static HistogramDataPointSnapshot createBuckets(
      DurationHistogram distribution, Labels labels) {
    long[] counts = new long[BOUNDS_SECONDS.length];
    long remaining = distribution.getCount();
    for (int i = 0; i < counts.length; i++) {
      long above = distribution.countAbove(Math.round(BOUNDS_SECONDS[i] * 1e9));
      counts[i] = remaining - above;
      remaining = above;
    }
    return HistogramDataPointSnapshot.builder()
        .classicHistogramBuckets(ClassicHistogramBuckets.of(BOUNDS_SECONDS, counts))
        .sum(distribution.getSumNanos() / 1e9)
        .labels(labels)
        .build();
  }

  private static CounterDataPointSnapshot createCounterPoint(double value, Labels labels) {
    return CounterDataPointSnapshot.builder().value(value).labels(labels).build();
  }

  private static GaugeDataPointSnapshot createGaugePoint(double value, Labels labels) {
    return GaugeDataPointSnapshot.builder().value(value).labels(labels).build();
  }

  private static Labels createLabels(String pipeline) {
    return Labels.of("pipeline", pipeline);
  }
}
