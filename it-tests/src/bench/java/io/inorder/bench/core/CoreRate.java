package io.inorder.bench.core;

import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The JMH benchmark of {@link CoreRateBenchmark}. Iterations rotate among the sorters, whose output
 * is verified before the first iteration and after the last.
 */
@State(Scope.Thread)
public class CoreRate {
  private static final int ROWS = 500;

  @Param("stragglers/5000/ms")
  public String stream;

  private final List<BenchmarkedSorter> sorters = new ArrayList<>();
  private BenchmarkedSorter current;
  private int iteration;

  @Setup
  public void createSorters() throws Exception {
    Trace trace = Trace.load(stream);
    for (String name : BenchmarkedSorter.NAMES) {
      BenchmarkedSorter sorter = BenchmarkedSorter.create(name, trace);
      sorter.feedAndVerifyCycle();
      sorters.add(sorter);
    }
  }

  @Setup(Level.Iteration)
  public void selectNextSorter() {
    current = sorters.get(iteration++ % sorters.size());
  }

  @Benchmark
  @OperationsPerInvocation(ROWS)
  public void sort() throws Exception {
    current.feedRows(ROWS);
  }

  @TearDown
  public void verifyAndClose() throws Exception {
    for (BenchmarkedSorter sorter : sorters) {
      sorter.feedAndVerifyCycle();
      sorter.close();
    }
  }
}
