package io.inorder.it.durability;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.TestConfigs;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/**
 * Four threads write batches of consecutive ids at a constant rate until standard input ends.
 * Prints {@code ACK} or {@code FAILED} and the first id after each call, and the live heap size for
 * each byte of input.
 */
public final class LoadApp {
  static final String PIPELINE = "rows";
  static final int BATCH_SIZE = 100;

  private static final int THREAD_COUNT = 4;
  private static final int RUN = Integer.getInteger("run", 0);
  private static final String URL = System.getProperty("url");
  private static final String TABLE = System.getProperty("table");
  private static final AtomicLong NEXT_ID = new AtomicLong(RUN * 1_000_000_000L);

  private Connection connection;
  private long callCount;
  private long writtenRowCount;

  record Row(long id, long time, String note) {}

  /** Without {@link #configureDatabase}, the writer only counts rows. */
  static JvmBuilder createJvm(Path directory, int rowsPerSecond, String settings) {
    return JvmBuilder.main(directory, LoadApp.class)
        .property("rate", rowsPerSecond)
        .agent(
            TestConfigs.deferAll(
                "mode = order\n"
                    + TestConfigs.createPipeline(PIPELINE, LoadApp.class, "write")
                    + settings));
  }

  static JvmBuilder configureDatabase(JvmBuilder jvm, String url, String table) {
    return jvm.librariesOf(org.postgresql.Driver.class)
        .property("url", url)
        .property("table", table);
  }

  /** Each row includes the numbers of the run and of the writer call that stored it. */
  static String getCreateTableSql(String name) {
    return "create table "
        + name
        + " (arrival bigserial, id bigint, time bigint, run int, call bigint)";
  }

  static Set<Long> getAcknowledgedIds(RunningJvm app) {
    Set<Long> ids = new HashSet<>();
    for (long first : parseNumbers("ACK ", app)) {
      LongStream.range(first, first + BATCH_SIZE).forEach(ids::add);
    }
    return ids;
  }

  static List<Long> getHeapSamples(RunningJvm app) {
    return parseNumbers("HEAP ", app);
  }

  static List<Long> parseNumbers(String prefix, RunningJvm app) {
    return app.getLines().stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> Long.valueOf(line.substring(prefix.length())))
        .toList();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed task shows as missing output.
  public static void main(String[] arguments) throws IOException, InterruptedException {
    LoadApp app = new LoadApp();
    long periodNanos = SECONDS.toNanos(BATCH_SIZE * THREAD_COUNT) / Integer.getInteger("rate");
    ScheduledExecutorService executor = Executors.newScheduledThreadPool(THREAD_COUNT);
    for (int i = 0; i < THREAD_COUNT; i++) {
      executor.scheduleAtFixedRate(
          app::writeNextBatch, periodNanos * i / THREAD_COUNT, periodNanos, TimeUnit.NANOSECONDS);
    }
    while (System.in.read() >= 0) {
      DurabilityScenarios.printLiveHeap();
    }
    executor.shutdown();
    executor.awaitTermination(5, TimeUnit.MINUTES);
    Runtime.getRuntime().addShutdownHook(new Thread(app::printCount));
  }

  private void writeNextBatch() {
    long first = NEXT_ID.getAndAdd(BATCH_SIZE);
    long now = System.currentTimeMillis();
    List<Row> rows = new ArrayList<>();
    for (long id = first; id < first + BATCH_SIZE; id++) {
      rows.add(new Row(id, now - ThreadLocalRandom.current().nextInt(100), "row " + id));
    }
    try {
      write(rows);
      System.out.println("ACK " + first);
    } catch (SQLException e) {
      System.out.println("FAILED " + first);
    }
  }

  /** Writes one transaction, and replaces the connection after a failure. */
  void write(List<Row> rows) throws SQLException {
    synchronized (NEXT_ID) {
      callCount++;
      if (URL != null) {
        insert(rows);
      }
      writtenRowCount += rows.size();
    }
  }

  private void insert(List<Row> rows) throws SQLException {
    if (connection == null) {
      connection = DriverManager.getConnection(URL);
      connection.setAutoCommit(false);
    }
    try (PreparedStatement insert =
        connection.prepareStatement(
            "insert into " + TABLE + " (id, time, run, call) values (?, ?, ?, ?)")) {
      for (Row row : rows) {
        insert.setLong(1, row.id);
        insert.setLong(2, row.time);
        insert.setInt(3, RUN);
        insert.setLong(4, callCount);
        insert.addBatch();
      }
      insert.executeBatch();
      connection.commit();
    } catch (SQLException e) {
      Connection broken = connection;
      connection = null;
      broken.close();
      throw e;
    }
  }

  private void printCount() {
    synchronized (NEXT_ID) {
      System.out.println("WRITTEN " + writtenRowCount);
    }
  }
}
