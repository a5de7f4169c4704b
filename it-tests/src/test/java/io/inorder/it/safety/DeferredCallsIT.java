package io.inorder.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Polling;
import io.inorder.it.support.ScenarioRunner;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.StatusReader;
import io.inorder.it.support.TestConfigs;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Calls that deferred delivery must pass through, and callers on virtual threads. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DeferredCallsIT {
  private static final long START_MILLIS = System.currentTimeMillis() - 60_000;

  private Path directory;
  private ScriptedAppDriver withoutAgent;
  private ScriptedAppDriver withAgent;

  record Row(int id, Long time) {}

  abstract static class Application {
    final List<Object> stored = new CopyOnWriteArrayList<>();

    abstract void run() throws Exception;

    static List<Row> createRows(int id) {
      return List.of(new Row(id, START_MILLIS + id));
    }

    static void runOnVirtualThread(Callable<?> action) throws Exception {
      try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
        executor.submit(action).get();
      }
    }
  }

  @BeforeAll
  void startJvms(@TempDir Path parent) {
    directory = parent.resolve("agent");
    String pipelines =
        ScenarioRunner.findNestedClasses(getClass(), Application.class).stream()
            .map(type ->
                TestConfigs.createPipeline(
                    getName(type),
                    type,
                    "write",
                    "window = 10m",
                    "max-window = 50ms",
                    "durability = none"))
            .collect(Collectors.joining());
    JvmBuilder jvm = ScriptedAppDriver.createScenarioJvm(directory);
    withAgent =
        new ScriptedAppDriver(jvm.agent(TestConfigs.deferAll("mode = order\n" + pipelines)));
    withoutAgent =
        new ScriptedAppDriver(ScriptedAppDriver.createScenarioJvm(parent.resolve("none")));
  }

  @AfterAll
  void stopJvms() {
    withAgent.close();
    withoutAgent.close();
  }

  static final class ReusedEvent extends Application {
    /** Cannot be copied, because of its callback. */
    static final class Event {
      final Supplier<String> prefix = () -> "m";
      long time;
      int number;
    }

    void write(Event event) {
      stored.add(event.prefix.get() + event.number);
    }

    void close() {}

    @Override
    void run() {
      var event = new Event();
      for (int number = 0; number < 20; number++) {
        event.time = START_MILLIS + number;
        event.number = number;
        write(event);
      }
      close();
      assertThat(stored).hasSize(20).doesNotHaveDuplicates();
    }
  }

  @Test
  void neverHoldsReusedRecordByReference() {
    assertPassedThrough(ReusedEvent.class, "not-journalable", 20);
  }

  static final class GeneralStatements extends Application {
    int write(String sql, List<Row> rows) {
      stored.add(sql);
      return sql.startsWith("insert") ? rows.size() : 0;
    }

    @Override
    void run() {
      write("insert 1", createRows(1));
      write("insert 1", createRows(2));
      assertThat(write("update t set a = ?", createRows(3))).isZero();
      assertThat(write("call remove(?)", List.of(new Row(4, null)))).isZero();
      assertThat(stored)
          .containsExactly("insert 1", "insert 1", "update t set a = ?", "call remove(?)");
    }
  }

  @Test
  void executesUpdatesAndCallsWithoutTimestampAtOnce() {
    assertPassedThrough(GeneralStatements.class, "result", 1);
  }

  static final class RefusedAmongHeld extends Application {
    private static final ThreadLocal<String> USER = new ThreadLocal<>();

    void write(List<Row> rows) {
      rows.forEach(row -> stored.add(row.id + (USER.get() == null ? "" : USER.get())));
    }

    void close() {}

    @Override
    void run() {
      write(createRows(1));
      write(createRows(2));
      USER.set("u");
      write(createRows(3));
      USER.remove();
      assertThat(stored).containsExactly("1", "2", "3u");
    }
  }

  @Test
  void refusedCallFollowsOlderHeldRecords() {
    assertPassedThrough(RefusedAmongHeld.class, "thread-context", 1);
  }

  /** The writer hands its records to another thread, and waits for it. */
  static final class VirtualCallerOfPool extends Application {
    private final ExecutorService pool =
        Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());

    void write(List<Row> rows) throws InterruptedException {
      var done = new CountDownLatch(1);
      Thread caller = Thread.currentThread();
      pool.execute(() -> {
        while (caller.getState() == Thread.State.RUNNABLE) {
          Thread.onSpinWait();
        }
        rows.forEach(row -> stored.add(row.id));
        done.countDown();
      });
      done.await();
    }

    synchronized void close() {}

    @Override
    void run() throws Exception {
      runOnVirtualThread(() -> {
        for (int id : List.of(1, 3, 2)) {
          write(createRows(id));
        }
        close();
        System.out.println("STORED " + stored);
        return null;
      });
    }
  }

  @Test
  void defersCallsOfVirtualThreads() {
    assertThat(withoutAgent.runScenario(VirtualCallerOfPool.class, "run"))
        .contains("STORED [1, 3, 2]");
    assertThat(withAgent.runScenario(VirtualCallerOfPool.class, "run"))
        .contains("STORED [1, 2, 3]");
  }

  /** A {@code synchronized} close, whose monitor the writer takes in its body. */
  static final class VirtualCallerWithMonitor extends Application {
    void write(List<Row> rows) {
      synchronized (this) {
        stored.addAll(rows);
      }
    }

    synchronized void close() {
      assertThat(stored).hasSize(2);
    }

    @Override
    void run() throws Exception {
      runOnVirtualThread(() -> {
        write(createRows(1));
        write(createRows(2));
        close();
        return null;
      });
    }
  }

  @Test
  void drainsForSynchronizedCloseOnVirtualThread() {
    withoutAgent.runScenario(VirtualCallerWithMonitor.class, "run");
    assertThat(withAgent.runScenario(VirtualCallerWithMonitor.class, "run"))
        .noneMatch(line -> line.contains("WARN"));
  }

  /** The caller locks the monitor long before the close, so the agent must not release it. */
  static final class VirtualCallerWithOuterMonitor extends Application {

    void write(List<Row> rows) {
      synchronized (this) {
        stored.addAll(rows);
      }
    }

    synchronized void close() {}

    @Override
    void run() throws Exception {
      runOnVirtualThread(() -> {
        write(createRows(1));
        write(createRows(2));
        synchronized (this) {
          int countBefore = stored.size();
          closeAtDepth(50);
          assertThat(stored).hasSize(countBefore);
        }
        return null;
      });
      Polling.await("both rows").until(() -> stored.size() == 2);
    }

    /** Unmounts the thread, so that the outer frames are on the heap. */
    private void closeAtDepth(int depth) throws InterruptedException {
      if (depth > 0) {
        closeAtDepth(depth - 1);
      } else {
        Thread.sleep(5);
        close();
      }
    }
  }

  @Test
  void seesOuterMonitorOfVirtualThread() {
    withoutAgent.runScenario(VirtualCallerWithOuterMonitor.class, "run");
    withAgent.runScenario(VirtualCallerWithOuterMonitor.class, "run");
    withAgent.app.awaitLine(
        getName(VirtualCallerWithOuterMonitor.class), "holds a lock that the writer requires");
  }

  private void assertPassedThrough(
      Class<? extends Application> type, String reason, long callCount) {
    withoutAgent.runScenario(type, "run");
    withAgent.runScenario(type, "run");
    StatusReader.awaitStatus(
        withAgent.app,
        directory,
        getName(type),
        status -> status.passedThrough().getOrDefault(reason, 0L) == callCount);
  }

  private static String getName(Class<?> type) {
    return type.getSimpleName().toLowerCase(Locale.ROOT);
  }
}
