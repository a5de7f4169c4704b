package io.inorder.bench;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Calls of trivial instrumented methods, for {@link AdviceBenchmark}. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(NANOSECONDS)
@Fork(1)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 1, time = 1)
public class AdviceCalls {
  /** Pipeline {@code other} is enabled, so that its probe instruments the JDK's classes. */
  static final String CONFIG =
      """
      pipeline.events.mode = off
      pipeline.events.enqueue = io.inorder.bench.AdviceCalls#submit
      pipeline.events.writer = io.inorder.bench.AdviceCalls#store
      pipeline.events.timestamp = time
      pipeline.other.mode = order
      pipeline.other.delivery = deferred
      pipeline.other.writer = io.inorder.bench.AdviceCalls#storeElsewhere
      pipeline.other.timestamp = time
      """;

  private static final ThreadLocal<String> LOCAL = ThreadLocal.withInitial(String::new);

  private final StartupApp.Event event = new StartupApp.Event(System.currentTimeMillis());
  private final List<StartupApp.Event> batch = List.of(event);
  private long total;

  @Setup
  public void triggerProbe() {
    storeElsewhere(batch);
  }

  @Benchmark
  public long enqueue() {
    submit(event);
    return total;
  }

  @Benchmark
  public long writer() {
    store(batch);
    return total;
  }

  @Benchmark
  public String threadLocalGet() {
    return LOCAL.get();
  }

  private void submit(StartupApp.Event submitted) {
    total += submitted.time();
  }

  private void store(List<StartupApp.Event> events) {
    total += events.size();
  }

  private void storeElsewhere(List<StartupApp.Event> events) {
    total -= events.size();
  }
}
