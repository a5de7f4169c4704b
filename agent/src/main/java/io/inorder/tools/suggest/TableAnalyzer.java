package io.inorder.tools.suggest;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.inorder.config.PipelineKeys;
import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.ObservationStore;
import io.inorder.metrics.ObservedInsert;
import io.inorder.metrics.ObservedInsert.Obstacle;
import io.inorder.metrics.TableObservation;
import io.inorder.metrics.TableObservation.Column;
import io.inorder.order.ReplaySimulation;
import io.inorder.order.Window;
import io.inorder.tools.scan.ApplicationScanner;
import io.inorder.tools.suggest.TableAnalysis.Replay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Selects each observed table's timestamp column, and replays it under both deliveries. */
public final class TableAnalyzer {
  private static final long MAX_WINDOW_NANOS = PipelineKeys.MAX_WINDOW.getDefaultValue().toNanos();

  /** Among the columns with at least this fraction of the worst disorder, the name decides. */
  private static final double SIMILAR_DISORDER_RATIO = 0.5;

  private TableAnalyzer() {}

  /**
   * Returns the tables observed in {@code dataDirectory}: the proposed ones first, each kind worst
   * first.
   */
  public static List<TableAnalysis> analyzeTables(Path dataDirectory) throws IOException {
    return new ObservationStore(dataDirectory)
        .readAll().stream()
            .map(TableAnalyzer::analyzeTable)
            .sorted(
                Comparator.comparing(TableAnalysis::isProposed)
                    .thenComparingDouble(TableAnalysis::getBehindMaxFraction)
                    .reversed()
                    .thenComparing(analysis -> analysis.observation().table()))
            .toList();
  }

  static TableAnalysis analyzeTable(TableObservation observation) {
    List<TableAnalysis> candidates =
        IntStream.range(0, observation.columns().size())
            .filter(index -> !isRandom(observation.trace(), index))
            .mapToObj(index -> analyzeColumn(observation, index))
            .toList();
    List<TableAnalysis> proposed = candidates.stream().filter(TableAnalysis::isProposed).toList();
    double minFraction =
        SIMILAR_DISORDER_RATIO
            * proposed.stream().mapToDouble(TableAnalysis::getBehindMaxFraction).max().orElse(0);
    List<String> namesByRank =
        ApplicationScanner.rankTimeColumns(
            observation.columns().stream().map(Column::name).toList());
    return (proposed.isEmpty() ? candidates : proposed)
        .stream()
            .filter(candidate -> candidate.getBehindMaxFraction() >= minFraction)
            .min(
                Comparator.<TableAnalysis>comparingInt(
                        candidate -> findRank(namesByRank, candidate))
                    .thenComparing(comparingDouble(TableAnalysis::getBehindMaxFraction).reversed()))
            .orElseGet(() -> new TableAnalysis(observation, null, null));
  }

  /**
   * Whether a column, such as a customer's registration time, regresses far and does not advance. A
   * replay of a sample that is shorter than the window would sort it all the same.
   */
  private static boolean isRandom(List<ObservedInsert> trace, int index) {
    if (TableObservation.measureDisorder(trace, index)
            .getRegressions()
            .getFractionAbove(MAX_WINDOW_NANOS)
        < 0.5) {
      return false;
    }
    long[] timestamps =
        trace.stream().flatMapToLong(insert -> Arrays.stream(insert.timestamps()[index])).toArray();
    int distance = timestamps.length / 2;
    return IntStream.range(0, distance)
            .filter(row -> timestamps[row + distance] < timestamps[row])
            .count()
        > distance / 4;
  }

  private static int findRank(List<String> namesByRank, TableAnalysis candidate) {
    Column column = candidate.column();
    int index = column == null ? -1 : namesByRank.indexOf(column.name());
    return index < 0 ? Integer.MAX_VALUE : index;
  }

  private static TableAnalysis analyzeColumn(TableObservation observation, int index) {
    Column column = observation.columns().get(index);
    if (column.getBehindMaxFraction() <= DisorderStats.SIGNIFICANT_DISORDER_FRACTION
        || observation.trace().isEmpty()) {
      return new TableAnalysis(observation, column, null);
    }
    var synchronous = new ReplayMeter();
    var deferred = new ReplayMeter();
    for (List<TracedCall> calls : TracedCall.groupByStream(observation.trace(), index)) {
      synchronous.startStream();
      SynchronousReplay.replay(
          calls, MAX_WINDOW_NANOS, TableAnalysis.waitsUnderLock(observation), synchronous);
      deferred.startStream();
      replayDeferred(calls, deferred);
    }
    Map<Obstacle, Long> counts =
        observation.trace().stream()
            .collect(groupingBy(insert -> insert.transaction().obstacle(), counting()));
    Obstacle obstacle = Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
    return new TableAnalysis(
        observation,
        column,
        new Replay(
            TableObservation.measureDisorder(observation.trace(), index).getBehindMaxFraction(),
            synchronous.toPrediction(),
            obstacle == Obstacle.NONE ? deferred.toPrediction() : null,
            obstacle));
  }

  /** Callers do not wait under this delivery, so the observed arrivals stay valid. */
  private static void replayDeferred(List<TracedCall> observedCalls, ReplayMeter meter) {
    List<TracedCall> calls = new ArrayList<>(observedCalls);
    calls.sort(Comparator.comparingLong(TracedCall::arrivalNanos));
    long[] timestamps =
        calls.stream().flatMapToLong(call -> Arrays.stream(call.timestamps())).toArray();
    long[] arrivals =
        calls.stream()
            .flatMapToLong(call -> Arrays.stream(call.timestamps()).map(_ -> call.arrivalNanos()))
            .toArray();
    Window window = Window.auto(Window.INITIAL_WINDOW_NANOS, MAX_WINDOW_NANOS);
    ReplaySimulation.of(
        timestamps,
        arrivals,
        window,
        row -> meter.recordWrite(timestamps[row], window.getLengthNanos()),
        row -> meter.recordWrite(timestamps[row], 0));
  }
}
