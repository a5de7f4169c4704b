package io.inorder.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

/**
 * Runs variants in rounds, rotating their order, so that drift in machine speed affects all of them
 * equally. {@code -Dbench.rounds} overrides the round count.
 *
 * <pre>{@code
 * var benchmark = new InterleavedBenchmark<Double>().add("old", this::runOld).add("new", this::runNew);
 * benchmark.warmUp(1).run(5).getRatio("new", "old", seconds -> seconds).formatWithRange(2);
 * }</pre>
 *
 * @param <R> the result of one run
 */
public final class InterleavedBenchmark<R> {
  private final Map<String, Callable<R>> variants = new LinkedHashMap<>();
  private final Map<String, List<R>> results = new LinkedHashMap<>();

  /** Returns {@code -Dbench.rounds}, or {@code defaultCount} if it is unset. */
  public static int getRoundCount(int defaultCount) {
    return Integer.getInteger("bench.rounds", defaultCount);
  }

  /**
   * Returns the {@code cases} that match the pattern {@code -Dbench.only}, or all if it is unset.
   */
  public static List<String> selectCases(List<String> cases) {
    String filter = System.getProperty("bench.only", "");
    List<String> selectedCases =
        cases.stream().filter(Pattern.compile(filter).asPredicate()).toList();
    if (selectedCases.isEmpty()) {
      throw new IllegalArgumentException("-Dbench.only=" + filter + " matches none of " + cases);
    }
    return selectedCases;
  }

  public InterleavedBenchmark<R> add(String name, Callable<R> run) {
    variants.put(name, run);
    results.put(name, new ArrayList<>());
    return this;
  }

  /** Runs {@code roundCount} rounds and discards their results. */
  public InterleavedBenchmark<R> warmUp(int roundCount) throws Exception {
    runRounds(roundCount);
    results.values().forEach(List::clear);
    return this;
  }

  public InterleavedBenchmark<R> run(int roundCount) throws Exception {
    runRounds(getRoundCount(roundCount));
    return this;
  }

  /** Returns the variants' names in insertion order. */
  public List<String> getNames() {
    return List.copyOf(variants.keySet());
  }

  /** Returns the result of variant {@code name} for each round. */
  public List<R> getResults(String name) {
    return List.copyOf(results.get(name));
  }

  public Samples getSamples(String name, ToDoubleFunction<R> metric) {
    return new Samples(getResults(name).stream().mapToDouble(metric).toArray());
  }

  /**
   * Returns the {@code metric} of {@code name} divided by that of {@code other}, for each round.
   */
  public Samples getRatio(String name, String other, ToDoubleFunction<R> metric) {
    return getSamples(name, metric).divideBy(getSamples(other, metric));
  }

  private void runRounds(int roundCount) throws Exception {
    List<String> executionOrder = new ArrayList<>(getNames());
    for (int round = 0; round < roundCount; round++) {
      for (String name : executionOrder) {
        results.get(name).add(variants.get(name).call());
      }
      Collections.rotate(executionOrder, -1);
    }
  }
}
