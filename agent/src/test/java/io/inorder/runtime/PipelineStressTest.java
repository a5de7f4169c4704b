package io.inorder.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.config.Mode;
import io.inorder.config.PipelineConfig;
import io.inorder.delivery.Clock;
import io.inorder.delivery.deferred.journal.Journal;
import io.inorder.instrument.Interceptor;
import io.inorder.intercept.method.WriterMethod;
import io.inorder.log.AgentLog;
import io.inorder.runtime.TestStore.Row;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the locking, which the simulation does not cover, with real threads. */
class PipelineStressTest {
  private static final int CALLER_COUNT = 4;
  private static final int CALLS_PER_CALLER = 400;

  private final Map<Long, Integer> writes = new ConcurrentHashMap<>();
  private final AtomicLong nextId = new AtomicLong();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @Timeout(120)
  void writesEachRecordOnceWhileReconfiguredUnderLoad(boolean underMonitor, @TempDir Path dir)
      throws Exception {
    var store =
        new TestStore((rows, late) -> rows.forEach(row -> writes.merge(row.id(), 1, Integer::sum)));
    WriterMethod writer = TestStore.createWriterMethod();
    ExecutorService pool = Executors.newFixedThreadPool(CALLER_COUNT);
    AgentLog.setLevel("warn");
    try (var services = new FakeAgentServices(dir)) {
      var pipeline = new Pipeline(createConfig(1), services, false);
      pipeline.setMode(Mode.ORDER);
      Interceptor interceptor = pipeline.createInterceptor(writer.method(), writer.handle());
      List<Future<?>> callers = new ArrayList<>();
      for (int seed = 0; seed < CALLER_COUNT; seed++) {
        var random = new Random(seed);
        callers.add(
            pool.submit(() -> {
              for (int i = 0; i < CALLS_PER_CALLER; i++) {
                synchronized (underMonitor ? store : random) {
                  writeRandomBatch(interceptor, store, random);
                }
                LockSupport.parkNanos(random.nextInt(1_000_000));
              }
            }));
      }
      var random = new Random(1);
      long maxHeldCount = 0;
      while (!callers.stream().allMatch(Future::isDone)) {
        Thread.sleep(10);
        maxHeldCount = Math.max(maxHeldCount, pipeline.readGauges().heldRecords());
        runRandomOperation(pipeline, random);
      }
      for (Future<?> caller : callers) {
        caller.get();
      }
      pipeline.setMode(Mode.OFF);

      assertThat(pipeline.drain()).isTrue();
      assertThat(maxHeldCount).isPositive();
      assertThat(writes).hasSize((int) nextId.get());
      assertThat(Set.copyOf(writes.values())).containsExactly(1);
      assertThat(pipeline.getComponents().deferred.tryClose()).isTrue();
      assertThat(Journal.countUnfinishedRecords(services.getDirectory(), "p")).isZero();
    } finally {
      AgentLog.setLevel("info");
      pool.shutdownNow();
    }
  }

  private static PipelineConfig createConfig(int laneCount) {
    return TestStore.createConfig(
        Map.of("window", "20ms", "max-buffered", 50, "key", "key", "lanes", laneCount));
  }

  private static void runRandomOperation(Pipeline pipeline, Random random) {
    switch (random.nextInt(12)) {
      case 0 -> pipeline.setMode(List.of(Mode.OFF, Mode.OBSERVE, Mode.SORT).get(random.nextInt(3)));
      case 1 -> pipeline.configure(createConfig(1 + random.nextInt(3)), Mode.ORDER);
      case 2 -> pipeline.drain();
      case 3, 4 -> pipeline.setMode(Mode.ORDER);
      default -> pipeline.runPeriodicTasks();
    }
  }

  @SuppressWarnings("ReferenceEquality") // PROCEED is a sentinel.
  private void writeRandomBatch(Interceptor interceptor, TestStore store, Random random) {
    List<Row> rows = new ArrayList<>();
    for (int i = random.nextInt(10); i >= 0; i--) {
      long time = Clock.SYSTEM.getWallNanos() - random.nextInt(30_000_000);
      rows.add(new Row(nextId.getAndIncrement(), time, random.nextInt(7)));
    }
    try {
      if (interceptor.call(store, new Object[] {rows}) == Interceptor.PROCEED) {
        store.write(rows);
      }
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }
}
