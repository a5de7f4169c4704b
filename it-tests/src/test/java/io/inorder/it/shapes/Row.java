package io.inorder.it.shapes;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/** One stored record; {@code deferred} is true if one of the agent's threads wrote it. */
record Row(String pipeline, String destination, int number, boolean deferred) {
  static final String LINE_PREFIX = "ROW ";

  private static final Map<String, Semaphore> PRINTED = new ConcurrentHashMap<>();

  static void print(String pipeline, String destination, Iterable<Stores.Event> batch) {
    batch.forEach(event -> print(pipeline, destination, event.number()));
  }

  static void print(String pipeline, String destination, int number) {
    System.out.println(
        LINE_PREFIX + pipeline + " " + destination + " " + number + " " + isAgentThread());
    getPrintedRowPermits(pipeline).release();
  }

  /** Waits until {@code pipeline} has stored {@code count} more records. */
  static void awaitRows(String pipeline, int count) {
    getPrintedRowPermits(pipeline).acquireUninterruptibly(count);
  }

  static Row parse(String line) {
    String[] fields = line.split(" ", -1);
    return new Row(
        fields[1], fields[2], Integer.parseInt(fields[3]), Boolean.parseBoolean(fields[4]));
  }

  static boolean isAgentThread() {
    return Thread.currentThread().getName().startsWith("inorder-");
  }

  private static Semaphore getPrintedRowPermits(String pipeline) {
    return PRINTED.computeIfAbsent(pipeline, _ -> new Semaphore(0));
  }
}
