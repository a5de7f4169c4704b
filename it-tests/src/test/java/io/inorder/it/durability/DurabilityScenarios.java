package io.inorder.it.durability;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Polling;
import io.inorder.it.support.ScenarioRunner;
import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.TestConfigs;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Scenarios with mutable records and a replaceable writer. Each runs in its own JVM, after a
 * warm-up call.
 */
final class DurabilityScenarios {
  static final int LOAD_RECORD_COUNT = 100_000;
  static final int KEY_COUNT = 1_000_000;

  private static final long EPOCH_MILLIS = System.currentTimeMillis() - 3_600_000;
  private static final Store STORE = new Store();

  /** Mutable and not serializable. */
  static final class Row {
    String name;
    long time;
    Object body;

    Row(String name, long offsetMillis, Object body) {
      this.name = name;
      this.time = EPOCH_MILLIS + offsetMillis;
      this.body = body;
    }

    Row(String name, long offsetMillis) {
      this(name, offsetMillis, null);
    }
  }

  private interface WriteAction {
    void accept(List<Row> rows) throws InterruptedException;
  }

  /** Prints each call, until a scenario replaces {@code action}. */
  static final class Store {
    private volatile WriteAction action = DurabilityScenarios::printRows;

    void write(List<Row> rows) throws InterruptedException {
      action.accept(rows);
    }

    synchronized void writeLocked(List<Row> rows) throws InterruptedException {
      action.accept(rows);
    }
  }

  /** Counts records whose names are integers. */
  private static final class WriteCounter {
    private final BitSet names = new BitSet();
    private int writeCount;

    synchronized void addRows(List<Row> rows) {
      rows.forEach(row -> names.set(Integer.parseInt(row.name)));
      writeCount += rows.size();
    }

    synchronized int countDistinct() {
      return names.cardinality();
    }

    void awaitDistinct(int count) {
      Polling.await(count + " distinct records").until(() -> countDistinct() == count);
    }

    synchronized void printCounts() {
      System.out.println("COUNTED " + countDistinct() + " records in " + writeCount + " writes");
    }
  }

  /**
   * Returns a JVM that runs the method {@code scenario}, with the deferred pipeline {@code rows}.
   */
  static JvmBuilder createJvm(Path directory, String scenario, String... settings) {
    String writer = scenario.equals("writeHoldingMonitor") ? "writeLocked" : "write";
    return ScriptedAppDriver.createScenarioJvm(directory)
        .agent(
            TestConfigs.deferAll(
                "mode = order\n"
                    + TestConfigs.createPipeline("rows", Store.class, writer, settings)))
        .args(createCommand("warmUp"), createCommand(scenario));
  }

  static String createCommand(String scenario) {
    return ScenarioRunner.createCommand(DurabilityScenarios.class, scenario);
  }

  /** Prints the live heap size in bytes. */
  static void printLiveHeap() {
    System.gc();
    System.out.println(
        "HEAP " + (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()));
  }

  void warmUp() throws InterruptedException {
    STORE.write(List.of(new Row("warm", 0)));
  }

  void reuseRecords() throws InterruptedException {
    STORE.action =
        rows -> printRows(rows.stream().map(row -> new Row(row.name + row.body, 0)).toList());
    List<Integer> body = new ArrayList<>();
    Row row = new Row("", 0, body);
    List<Row> batch = new ArrayList<>();
    for (int offsetMillis : new int[] {3, 1, 2}) {
      row.name = "r" + offsetMillis;
      row.time = EPOCH_MILLIS + offsetMillis;
      body.add(offsetMillis);
      batch.add(row);
      STORE.write(batch);
      batch.clear();
      body.clear();
    }
  }

  void throwErrorOnce() throws InterruptedException {
    STORE.action =
        _ -> {
          STORE.action = DurabilityScenarios::printRows;
          throw new NoClassDefFoundError("secret");
        };
    STORE.write(List.of(new Row("x", 1)));
  }

  void writeAfterError() throws InterruptedException {
    STORE.write(List.of(new Row("a", 2)));
    STORE.write(List.of(new Row("c", 4), new Row("b", 3)));
  }

  void failTwice() throws InterruptedException {
    AtomicInteger attemptCount = new AtomicInteger();
    STORE.action =
        rows -> {
          if (attemptCount.incrementAndGet() <= 2) {
            throw new IllegalStateException();
          }
          printRows(rows);
        };
    STORE.write(List.of(new Row("c", 3), new Row("a", 1), new Row("b", 2)));
  }

  void writeHandle() throws InterruptedException {
    STORE.write(List.of(new Row("handle", 1, new ByteArrayInputStream(new byte[1]))));
    STORE.write(List.of(new Row("plain", 2)));
  }

  void writeLargeRecord() throws InterruptedException {
    STORE.write(List.of(new Row("before", 1)));
    STORE.write(List.of(new Row("large", 2, new byte[1 << 20])));
    STORE.write(List.of(new Row("after", 3)));
  }

  void overloadMainChannel() {
    overloadBlockedWriter(1);
  }

  void overloadLateChannel() {
    overloadBlockedWriter(-1);
  }

  /** Keeps the writer blocked until the caller has made no progress for one second. */
  private void overloadBlockedWriter(int timestampStep) {
    WriteCounter counter = new WriteCounter();
    CountDownLatch unblocked = new CountDownLatch(1);
    STORE.action =
        rows -> {
          unblocked.await();
          counter.addRows(rows);
        };
    AtomicInteger sentCount = new AtomicInteger();
    Thread caller = Thread.ofPlatform().start(() -> sendLoad(timestampStep, sentCount));
    AtomicInteger previousCount = new AtomicInteger(-1);
    Polling.await("a blocked caller")
        .pollInterval(Duration.ofSeconds(1))
        .until(() ->
            previousCount.getAndSet(sentCount.get()) == sentCount.get()
                && caller.getState() != Thread.State.RUNNABLE);
    System.out.println("STOPPED " + sentCount);
    unblocked.countDown();
    counter.awaitDistinct(LOAD_RECORD_COUNT);
    counter.printCounts();
  }

  private static void sendLoad(int timestampStep, AtomicInteger sentCount) {
    while (sentCount.get() < LOAD_RECORD_COUNT) {
      List<Row> batch = new ArrayList<>();
      for (int index = sentCount.get(); batch.size() < 500; index++) {
        batch.add(new Row(Integer.toString(index), timestampStep * (index + 1L), new byte[1024]));
      }
      try {
        STORE.write(batch);
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
      sentCount.addAndGet(batch.size());
    }
  }

  void fillBufferDuringSlowWrite() throws InterruptedException {
    CountDownLatch writing = new CountDownLatch(1);
    STORE.action =
        rows -> {
          STORE.action = DurabilityScenarios::printRows;
          writing.countDown();
          Thread.sleep(3000);
          printRows(rows);
        };
    STORE.write(List.of(new Row("slow", 1)));
    writing.await();
    STORE.write(List.of(new Row("c", 30), new Row("d", 40), new Row("e", 50)));
    STORE.write(List.of(new Row("a", 10), new Row("b", 20)));
    System.out.println("RETURNED");
  }

  void writeHoldingMonitor() throws InterruptedException {
    STORE.writeLocked(List.of(new Row("probe", 0)));
    synchronized (STORE) {
      for (int number = 1; number < 20; number += 2) {
        STORE.writeLocked(
            List.of(new Row("" + (number + 1), number + 1), new Row("" + number, number)));
        // The first batch becomes due meanwhile, so the agent's thread contends for the monitor.
        Thread.sleep(number == 1 ? 1000 : 0);
      }
    }
  }

  void writeDistinctKeys() throws InterruptedException {
    WriteCounter counter = new WriteCounter();
    STORE.action = counter::addRows;
    List<Row> batch = new ArrayList<>();
    for (int number = 1; number <= KEY_COUNT; number++) {
      batch.add(new Row(Integer.toString(number), number));
      if (batch.size() == 1000) {
        STORE.write(batch);
        batch.clear();
      }
      if (number % (KEY_COUNT / 4) == 0) {
        counter.awaitDistinct(number);
        printLiveHeap();
      }
    }
    counter.printCounts();
  }

  private static void printRows(List<Row> rows) {
    ScriptedApp.printCall("main", System.nanoTime(), rows.stream().map(row -> row.name).toList());
  }
}
