package io.inorder.bench.jdbc;

import io.inorder.bench.BaselineWriter;
import io.inorder.bench.jdbc.OrderTable.Order;
import io.inorder.it.support.Database;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The application of {@link TableBenchmark}: a producer fills a bounded queue, and workers insert
 * from it. Threads and connections are kept between runs, as in a service.
 */
public final class InsertLoad {
  private static final int PACED_ROWS_PER_SECOND = 26_000;
  private static final Duration BASELINE_WINDOW = Duration.ofMillis(100);
  private static final Order END = new Order(-1, Instant.MAX);
  private static final Map<String, ExecutorService> THREAD_POOLS = new ConcurrentHashMap<>();
  private static final ThreadLocal<Connection> CONNECTION = new ThreadLocal<>();
  private static final AtomicInteger BATCH_COUNT = new AtomicInteger();

  private final BlockingQueue<Order> queue = new ArrayBlockingQueue<>(8192);
  private final LongAdder committedCount = new LongAdder();
  private Workload workload;
  private Variant variant;
  private List<OrderTable> tables;
  private List<String> insertTexts;
  private boolean isPaced;
  private long rowCount;

  void createTable(String url, String table) {
    createTables(url, List.of(new OrderTable(table, /* isWide= */ false)));
  }

  private static void createTables(String url, List<OrderTable> tables) {
    Database.execute(
        url,
        tables.stream()
            .flatMap(table -> table.getDefinition(Database.forUrl(url)).stream())
            .toArray(String[]::new));
  }

  /**
   * Prints {@code RESULT rowsPerSecond rowsBehind applicationCpu databaseCpu}, after checking that
   * every row is stored. The CPU times are in nanoseconds a row, and 0 unless the load is paced.
   */
  void insertOrders(
      String url, String workloadName, String variantName, String millis, String paced)
      throws Exception {
    isPaced = Boolean.parseBoolean(paced);
    workload = Workload.valueOf(workloadName);
    variant = Variant.valueOf(variantName);
    tables =
        variant.listTables(workload).stream()
            .map(name -> new OrderTable(name, workload.isWide()))
            .toList();
    insertTexts = tables.stream().map(OrderTable::getInsertSql).toList();
    ExecutorService threads =
        THREAD_POOLS.computeIfAbsent(
            tables.getFirst().name(),
            _ -> {
              createTables(url, tables);
              return Executors.newFixedThreadPool(workload.workerCount);
            });
    String command = tables.size() == 1 ? "truncate table " : "delete from ";
    Database.execute(
        url, tables.stream().map(table -> command + table.name()).toArray(String[]::new));
    System.out.println("RESULT " + runWorkers(url, threads, Long.parseLong(millis) * 1_000_000));
  }

  private String runWorkers(String url, ExecutorService threads, long durationNanos)
      throws Exception {
    double rate;
    long applicationNanos;
    long databaseNanos;
    try (Connection connection = DriverManager.getConnection(url)) {
      ProcessHandle server = isPaced ? findPostgres(connection) : null;
      Map<Long, Long> startCpuNanos = readCpuNanos(server);
      long startNanos = System.nanoTime();
      try (BaselineWriter<Order> baseline =
          variant == Variant.BASELINE ? createBaseline(connection) : null) {
        Consumer<List<Order>> writer =
            baseline != null ? baseline::offer : batch -> insertBatch(getConnection(url), batch);
        List<Future<?>> results = new ArrayList<>();
        for (int i = 0; i < workload.workerCount; i++) {
          results.add(threads.submit((Callable<?>) () -> consumeOrders(writer)));
        }
        produceOrders(startNanos, durationNanos);
        // The last, partial batches are not part of the saturated phase.
        rate = committedCount.sum() * 1e9 / (System.nanoTime() - startNanos);
        for (int i = 0; i < workload.workerCount; i++) {
          queue.put(END);
        }
        for (Future<?> result : results) {
          result.get();
        }
      }
      if (variant.isBuffered()) {
        awaitRows(connection);
        rate = rowCount * 1e9 / (System.nanoTime() - startNanos);
      }
      // A backend that exits meanwhile was idle.
      Map<Long, Long> cpuNanos = readCpuNanos(server);
      cpuNanos.replaceAll((pid, nanos) -> nanos - startCpuNanos.getOrDefault(pid, 0L));
      applicationNanos = cpuNanos.getOrDefault(ProcessHandle.current().pid(), 0L);
      databaseNanos =
          cpuNanos.values().stream().mapToLong(Long::longValue).sum() - applicationNanos;
    }
    return rate
        + " "
        + OrderTable.countRowsBehind(url, tables, rowCount)
        + " "
        + (double) applicationNanos / rowCount
        + " "
        + (double) databaseNanos / rowCount;
  }

  /** A query of this JVM waits for the deferred rows of its table. */
  private void awaitRows(Connection connection) throws SQLException {
    for (OrderTable table : tables) {
      try (PreparedStatement query =
          connection.prepareStatement("select 1 from " + table.name() + " where id = 0")) {
        query.execute();
      }
    }
  }

  private static ProcessHandle findPostgres(Connection connection) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement("select pg_backend_pid()");
        ResultSet result = query.executeQuery()) {
      result.next();
      return ProcessHandle.of(result.getLong(1)).flatMap(ProcessHandle::parent).orElseThrow();
    }
  }

  /**
   * Returns the CPU time of this process and of the children of {@code server}, unless that is
   * null.
   */
  private static Map<Long, Long> readCpuNanos(ProcessHandle server) {
    Map<Long, Long> nanosByPid = new HashMap<>();
    if (server != null) {
      Stream.concat(Stream.of(ProcessHandle.current()), server.children())
          .forEach(process ->
              process
                  .info()
                  .totalCpuDuration()
                  .ifPresent(time -> nanosByPid.put(process.pid(), time.toNanos())));
    }
    return nanosByPid;
  }

  private BaselineWriter<Order> createBaseline(Connection connection) {
    return new BaselineWriter<>(
        BASELINE_WINDOW,
        order -> Instant.EPOCH.until(order.createdAt(), ChronoUnit.MICROS),
        Order::number,
        batch -> insertBatch(connection, batch));
  }

  private void produceOrders(long startNanos, long durationNanos) throws InterruptedException {
    // A full queue would take single rows much longer than the run to drain.
    int burstSize =
        Math.min(queue.remainingCapacity(), 32 * workload.workerCount * workload.batchSize) / 2;
    for (long elapsedNanos; (elapsedNanos = System.nanoTime() - startNanos) < durationNanos; ) {
      long count =
          isPaced
              ? elapsedNanos * PACED_ROWS_PER_SECOND / 1_000_000_000 - rowCount
              : queue.size() > burstSize ? 0 : burstSize;
      for (long i = 0; i < count; i++) {
        Order order = new Order(rowCount++, Instant.now());
        switch (variant) {
          case TABLE_AND_ENQUEUE -> enqueueOrder(order);
          case DEFERRED -> enqueueDeferredOrder(order);
          default -> queue.put(order);
        }
      }
      if (isPaced || count == 0) {
        Thread.sleep(isPaced ? 10 : 1);
      }
    }
  }

  private void enqueueOrder(Order order) throws InterruptedException {
    queue.put(order);
  }

  private void enqueueDeferredOrder(Order order) throws InterruptedException {
    queue.put(order);
  }

  private static Connection getConnection(String url) {
    try {
      if (CONNECTION.get() == null) {
        CONNECTION.set(DriverManager.getConnection(url));
      }
      return CONNECTION.get();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private Void consumeOrders(Consumer<List<Order>> writer) throws InterruptedException {
    List<Order> batch = new ArrayList<>();
    for (boolean hasEnded = false; !hasEnded; batch.clear()) {
      while (!hasEnded && batch.size() < workload.batchSize) {
        Order order = queue.take();
        hasEnded = order.number() < 0;
        if (!hasEnded) {
          batch.add(order);
        }
      }
      if (!batch.isEmpty()) {
        writer.accept(batch);
        committedCount.add(batch.size());
      }
    }
    return null;
  }

  private void insertBatch(Connection connection, List<Order> batch) {
    boolean isSingleRow = workload.batchSize == 1 && variant != Variant.BASELINE;
    int tableIndex = BATCH_COUNT.getAndIncrement() % tables.size();
    try (PreparedStatement insert = connection.prepareStatement(insertTexts.get(tableIndex))) {
      connection.setAutoCommit(isSingleRow);
      for (Order order : batch) {
        tables.get(tableIndex).bindOrder(insert, order);
        if (isSingleRow) {
          insert.executeUpdate();
        } else {
          insert.addBatch();
        }
      }
      if (!isSingleRow) {
        insert.executeBatch();
        connection.commit();
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Prints {@code RESULT cpuNanosPerStatement 0 0 0} for queries and inserts on a table. */
  void useOtherTable(String url, String tableName) throws SQLException {
    int iterationCount = 1000;
    OrderTable table = new OrderTable(tableName, /* isWide= */ false);
    String insertSql = table.getInsertSql();
    String querySql = "select note from " + tableName + " where id = ?";
    Connection connection = getConnection(url);
    connection.setAutoCommit(false);
    long startNanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    for (int i = 0; i < iterationCount; i++) {
      try (PreparedStatement insert = connection.prepareStatement(insertSql);
          PreparedStatement query = connection.prepareStatement(querySql)) {
        table.bindOrder(insert, new Order(i, Instant.now()));
        insert.executeUpdate();
        query.setLong(1, i);
        query.executeQuery().close();
      }
    }
    long cpuNanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - startNanos;
    connection.rollback();
    System.out.println("RESULT " + cpuNanos / (2.0 * iterationCount) + " 0 0 0");
  }
}
