package io.inorder.it.discovery;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Workers insert a row every 2 ms from a FIFO queue, and the median and P99 of the time from
 * enqueue to commit are printed as {@code latency MILLIS MILLIS}. The arguments are the URL, the
 * worker count, the batch size, and the maximum age of every fifth row at its enqueue, in
 * milliseconds.
 */
final class WorkerApp {
  static final int ROW_COUNT = 3_000;

  private static final int MAX_LOOKUP_MILLIS = 12;
  private static final Row END = new Row(0, 0);

  private record Row(long timestampMillis, long enqueueMillis) {}

  private final BlockingQueue<Row> queue = new LinkedBlockingQueue<>();
  private final Queue<Long> latencies = new ConcurrentLinkedQueue<>();
  private final Random random = new Random(1);

  static void main(String[] arguments) throws Exception {
    new WorkerApp()
        .run(
            arguments[0],
            Integer.parseInt(arguments[1]),
            Integer.parseInt(arguments[2]),
            Integer.parseInt(arguments[3]));
  }

  private void run(String url, int workerCount, int batchSize, int maxAgeMillis) throws Exception {
    try (var executor = Executors.newFixedThreadPool(workerCount)) {
      List<Future<?>> workers = new ArrayList<>();
      for (int i = 0; i < workerCount; i++) {
        Connection connection = DriverManager.getConnection(url);
        workers.add(executor.submit(() -> consumeRows(connection, batchSize)));
      }
      for (int i = 0; i < ROW_COUNT; i++) {
        long nowMillis = System.currentTimeMillis();
        queue.add(
            new Row(nowMillis - (i % 5 == 0 ? random.nextInt(maxAgeMillis + 1) : 0), nowMillis));
        Thread.sleep(2);
      }
      workers.forEach(_ -> queue.add(END));
      for (Future<?> worker : workers) {
        worker.get();
      }
    }
    List<Long> sorted = latencies.stream().sorted().toList();
    IO.println("latency " + sorted.get(ROW_COUNT / 2) + " " + sorted.get(ROW_COUNT * 99 / 100));
  }

  private Void consumeRows(Connection connection, int batchSize)
      throws SQLException, InterruptedException {
    try (connection;
        PreparedStatement insert =
            connection.prepareStatement("insert into events (created_at) values (?)")) {
      for (boolean hasEnded = false; !hasEnded; ) {
        List<Row> batch = new ArrayList<>();
        while (batch.size() < batchSize && !hasEnded) {
          Row row = queue.take();
          hasEnded = row.equals(END);
          if (!hasEnded) {
            batch.add(row);
            insert.setLong(1, row.timestampMillis);
            insert.addBatch();
          }
        }
        Thread.sleep(random.nextInt(MAX_LOOKUP_MILLIS));
        insert.executeBatch();
        batch.forEach(row -> latencies.add(System.currentTimeMillis() - row.enqueueMillis));
      }
    }
    return null;
  }
}
