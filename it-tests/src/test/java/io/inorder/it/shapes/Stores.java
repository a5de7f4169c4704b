package io.inorder.it.shapes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A writer of each shape. Storing a record prints a {@link Row}. */
final class Stores {
  static final ThreadLocal<String> TENANT = new ThreadLocal<>();

  private static final Pattern NUMBER_IN_JSON = Pattern.compile("\"number\": (\\d+)");

  record Event(int number, long time) {}

  /** Has a timestamp of any supported type. */
  record AnyEvent(int number, Object time) {}

  record Reading(int number, String device, long time) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Message(String topic, byte[] body) {}

  /** The enqueued record, which is later converted to an {@link Event}. */
  record Request(String client, long time) {}

  record Receipt(boolean accepted) {
    static final Receipt ACCEPTED = new Receipt(true);
  }

  static final class BulkRequest {
    private final String index;
    private final List<Event> events;

    BulkRequest(String index, List<Event> events) {
      this.index = index;
      this.events = events;
    }
  }

  private final String name;
  private final AtomicInteger offerCount = new AtomicInteger();
  private final CountDownLatch concurrentCalls = new CountDownLatch(2);
  private volatile boolean sealed;

  Stores(String name) {
    this.name = name;
  }

  static void statically(List<Event> batch) {
    Row.print("static", "-", batch);
  }

  void callPrivateWriter(List<Event> batch) {
    privately(batch);
  }

  private void privately(List<Event> batch) {
    Row.print("private", name, batch);
  }

  void collection(Collection<Event> batch) {
    Row.print("collection", name, batch);
  }

  void iterable(Iterable<Event> batch) {
    Row.print("iterable", name, batch);
  }

  void set(Set<Event> batch) {
    Row.print("set", name, batch);
  }

  void array(Event[] batch) {
    Row.print("array", name, Arrays.asList(batch));
  }

  void varargs(Event... batch) {
    Row.print("varargs", name, Arrays.asList(batch));
  }

  void one(Event event) {
    Row.print("one", name, List.of(event));
  }

  void further(String table, List<Event> batch, boolean upsert) {
    Row.print("further", table + upsert, batch);
  }

  void bulk(BulkRequest request) {
    Row.print("bulk", request.index, request.events);
  }

  @SuppressWarnings("unchecked")
  void parameters(Map<String, Object> parameters) {
    Row.print(
        "parameters", parameters.get("table").toString(), (List<Event>) parameters.get("rows"));
  }

  void separate(List<Event> batch) {
    Row.print("separate", name, batch);
  }

  void shared(List<Event> batch) {
    Row.print("shared", "-", batch);
  }

  int count(List<Event> batch) {
    Row.print("count", name, batch);
    return batch.size();
  }

  int[] counts(List<Event> batch) {
    Row.print("counts", name, batch);
    return batch.stream().mapToInt(event -> 1).toArray();
  }

  String literal(List<Event> batch) {
    Row.print("literal", name, batch);
    return "OK";
  }

  List<String> factory(List<Event> batch) {
    Row.print("factory", name, batch);
    return List.of();
  }

  /** Rejects the second call. */
  Receipt offer(List<Event> batch) {
    if (offerCount.incrementAndGet() == 2) {
      return new Receipt(false);
    }
    Row.print("receipts", name, batch);
    return Receipt.ACCEPTED;
  }

  void append(List<Event> batch) {
    Row.print("segment", sealed ? "too-late" : name, batch);
  }

  void seal() {
    sealed = true;
  }

  void forTenant(List<Event> batch) {
    Row.print("tenants", String.valueOf(TENANT.get()), batch);
  }

  void anyTime(String type, List<AnyEvent> batch) {
    batch.forEach(event -> Row.print("times", type, event.number));
  }

  void maps(List<Map<String, Object>> batch) {
    batch.forEach(row -> Row.print("maps", name, (Integer) row.get("number")));
  }

  void lines(List<String> batch) {
    batch.forEach(line -> Row.print("lines", name, parseNumber(line)));
  }

  void publish(List<Message> batch) {
    batch.forEach(
        message -> Row.print("messages", name, parseNumber(new String(message.body, UTF_8))));
  }

  void accept(Request request) {}

  void converted(List<Event> batch) {
    Row.print("converted", name, batch);
  }

  void submit(Event event) {}

  void filtered(List<Event> batch) {
    Row.print("filtered", name, batch);
  }

  /** On the agent's threads, the first call waits for a second, concurrent call. */
  void readings(List<Reading> batch) {
    if (Row.isAgentThread()) {
      concurrentCalls.countDown();
      try {
        System.out.println("CONCURRENT " + concurrentCalls.await(20, SECONDS));
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
    batch.forEach(reading -> Row.print("readings", reading.device, reading.number));
  }

  /** Returns each record's generated key. */
  List<String> insert(List<Event> batch) {
    Row.print("keyed", name, batch);
    return batch.stream().map(event -> "key-" + event.number).toList();
  }

  void gradual(List<Event> batch) {
    Row.print("gradual", name, batch);
  }

  private static int parseNumber(String json) {
    Matcher number = NUMBER_IN_JSON.matcher(json);
    return number.find() ? Integer.parseInt(number.group(1)) : -1;
  }
}
