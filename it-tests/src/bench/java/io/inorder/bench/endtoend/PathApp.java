package io.inorder.bench.endtoend;

import io.inorder.bench.BaselineWriter;
import io.inorder.bench.endtoend.Store.Envelope;
import io.inorder.bench.endtoend.Store.Row;
import io.inorder.sample.Reading;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * Enqueues and writes rows on one thread at maximum rate. It assigns rows to four batches at
 * random, so that the batches overlap. System properties configure it, and {@link RunTiming} parses
 * its last line.
 */
final class PathApp {
  private static final int WORKER_COUNT = 4;
  private static final int ROWS_PER_CLOCK_READING = 16;
  private static final int SLICE_MILLIS = 400;
  private static final int MAX_WARM_UP_SLICES = 15;

  private final String writer = System.getProperty("writer", "write");
  private final int batchSize = Integer.getInteger("batch", 500);
  private final int keyCount = Integer.getInteger("keys", 1);
  private final int callerCount = Integer.getInteger("callers", 0);
  private final String padding = "x".repeat(Integer.getInteger("json", 0));
  private final SplittableRandom random = new SplittableRandom(1);
  private final AtomicLong sequences = new AtomicLong();
  private final boolean useBaseline = Boolean.getBoolean("baseline");
  private final Store store = new Store(keyCount);
  private final List<List<Row>> batches = new ArrayList<>();
  private long producedCount;
  private long submittedCount;
  private long micros;

  public static void main(String[] arguments) {
    new PathApp().run();
  }

  private void run() {
    for (int worker = 0; worker < WORKER_COUNT; worker++) {
      batches.add(new ArrayList<>(batchSize));
    }
    String timing;
    if (useBaseline) {
      try (var baseline =
          new BaselineWriter<>(Duration.ofSeconds(1), Row::micros, Row::sequence, store::write)) {
        timing = measureTiming(baseline::offer);
      }
    } else if (callerCount > 0) {
      timing = measureWithCallers();
    } else {
      timing = measureTiming(this::write);
    }
    store.close();
    System.out.println(
        "timing "
            + timing
            + " "
            + (producedCount - store.rows())
            + " "
            + store.getBehindMaxCount());
  }

  /** Hands each batch to one of {@code callerCount} threads, and blocks while all are busy. */
  private String measureWithCallers() {
    var idleCallers = new Semaphore(callerCount);
    try (ExecutorService callers = Executors.newFixedThreadPool(callerCount)) {
      return measureTiming(batch -> {
        idleCallers.acquireUninterruptibly();
        callers.execute(() -> {
          write(batch);
          idleCallers.release();
        });
      });
    }
  }

  /** Measures an interval in steady state, in which the buffer's size is constant. */
  private String measureTiming(Consumer<List<Row>> sink) {
    warmUp(sink);
    long rowsBefore = submittedCount;
    long cpuBefore = getCpuNanos();
    long startNanos = System.nanoTime();
    produceFor(Integer.getInteger("measure", 1_000), sink);
    double rows = (double) (submittedCount - rowsBefore);
    String timing =
        (System.nanoTime() - startNanos) / rows + " " + (getCpuNanos() - cpuBefore) / rows;
    batches.forEach(sink);
    return timing;
  }

  /** Produces rows until the JIT compiler is nearly idle. */
  private void warmUp(Consumer<List<Row>> sink) {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    for (int idleSliceCount = 0, slice = 0;
        idleSliceCount < 2 && slice < MAX_WARM_UP_SLICES;
        slice++) {
      long before = compiler.getTotalCompilationTime();
      produceFor(SLICE_MILLIS, sink);
      idleSliceCount =
          compiler.getTotalCompilationTime() - before < SLICE_MILLIS / 10 ? idleSliceCount + 1 : 0;
    }
  }

  private void produceFor(long millis, Consumer<List<Row>> sink) {
    long before = submittedCount;
    for (long end = Reading.currentTimeMicros() + millis * 1_000;
        micros < end || submittedCount == before; ) {
      micros = Math.max(micros, Reading.currentTimeMicros());
      for (int i = 0; i < ROWS_PER_CLOCK_READING; i++) {
        produceRow(sink);
      }
    }
  }

  private void produceRow(Consumer<List<Row>> sink) {
    String json =
        padding.isEmpty()
            ? ""
            : "{\"note\":\"" + padding + "\",\"at\":{\"micros\":" + micros + "}}";
    long sequence = useBaseline ? sequences.incrementAndGet() : 0;
    int worker = random.nextInt(WORKER_COUNT);
    enqueue(new Row(producedCount++, random.nextInt(keyCount), micros, sequence, json), worker);
    if (batches.get(worker).size() == batchSize) {
      sink.accept(batches.set(worker, new ArrayList<>(batchSize)));
      submittedCount += batchSize;
    }
  }

  void enqueue(Row row, int worker) {
    batches.get(worker).add(row);
  }

  private void write(List<Row> batch) {
    switch (writer) {
      case "writeOne" -> batch.forEach(store::writeOne);
      case "writeTo" -> store.writeTo(batch.isEmpty() ? 0 : batch.getFirst().key(), batch);
      case "writeEnvelope" -> store.writeEnvelope(new Envelope("rows", batch));
      default -> store.write(batch);
    }
  }

  private static long getCpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }
}
