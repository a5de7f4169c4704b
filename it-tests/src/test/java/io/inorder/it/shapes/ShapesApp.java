package io.inorder.it.shapes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static java.time.temporal.ChronoUnit.SECONDS;
import static java.util.Map.entry;

import io.inorder.it.shapes.Stores.AnyEvent;
import io.inorder.it.shapes.Stores.BulkRequest;
import io.inorder.it.shapes.Stores.Event;
import io.inorder.it.shapes.Stores.Message;
import io.inorder.it.shapes.Stores.Reading;
import io.inorder.it.shapes.Stores.Request;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Calls the writers of the pipelines named in its arguments, each with the same disordered batches.
 */
public final class ShapesApp {
  /** Record numbers; each is also the timestamp, in seconds after {@link #START}. */
  static final List<List<Integer>> BATCHES =
      List.of(List.of(0, 1), List.of(7, 5), List.of(9, 2, 4), List.of(8, 3), List.of(6));

  static final int RECORD_COUNT = 10;

  /** Zone offsets differ between records, so text order differs from timestamp order. */
  static final Map<String, Function<Instant, Object>> TIME_TYPES =
      Map.ofEntries(
          entry("seconds", time -> (int) time.getEpochSecond()),
          entry("millis", Instant::toEpochMilli),
          entry("micros", time -> time.toEpochMilli() * 1_000),
          entry("nanos", time -> time.toEpochMilli() * 1_000_000),
          entry("fraction", time -> time.getEpochSecond() + 0.25),
          entry("decimal", time -> BigDecimal.valueOf(time.toEpochMilli(), 3)),
          entry("digits", time -> Long.toString(time.toEpochMilli())),
          entry("instant", time -> time),
          entry("offset", time -> time.atOffset(deriveOffset(time))),
          entry("zoned", time -> time.atZone(ZoneId.of("Asia/Tokyo"))),
          entry("local", time -> LocalDateTime.ofInstant(time, UTC)),
          entry("date", Date::from),
          entry("sql", Timestamp::from),
          entry("calendar", time -> GregorianCalendar.from(time.atZone(UTC))),
          entry("iso", time -> time.atOffset(deriveOffset(time)).toString()));

  @SuppressWarnings("TimeInStaticInitializer") // One epoch for the whole run.
  private static final Instant START = Instant.now().truncatedTo(SECONDS).minusSeconds(3_600);

  private static final DateTimeFormatter ACCESS_LOG =
      DateTimeFormatter.ofPattern("dd/MMM/yyyy:HH:mm:ss Z", Locale.US);
  private static final List<String> DESTINATIONS = List.of("a", "b");

  private final Stores store = new Stores("a");
  private final Stores other = new Stores("b");

  public static void main(String[] pipelines) {
    ShapesApp app = new ShapesApp();
    for (String pipeline : pipelines) {
      app.runPipeline(pipeline);
    }
  }

  private void runPipeline(String pipeline) {
    switch (pipeline) {
      case "static" -> writeBatches(Stores::statically);
      case "private" -> writeBatches(store::callPrivateWriter);
      case "collection" -> writeBatches(store::collection);
      case "iterable" -> writeBatches(store::iterable);
      case "set" -> writeBatches(batch -> store.set(new LinkedHashSet<>(batch)));
      case "array" -> writeBatches(batch -> store.array(batch.toArray(Event[]::new)));
      case "varargs" -> writeBatches(batch -> store.varargs(batch.toArray(Event[]::new)));
      case "one" -> writeBatches(batch -> batch.forEach(store::one));
      case "further" ->
          writeBatches(batch -> {
            DESTINATIONS.forEach(table -> store.further(table, batch, true));
            store.further("a", batch, false);
          });
      case "bulk" ->
          writeBatches(
              batch -> DESTINATIONS.forEach(index -> store.bulk(new BulkRequest(index, batch))));
      case "parameters" ->
          writeBatches(batch ->
              DESTINATIONS.forEach(
                  table -> store.parameters(Map.of("table", table, "rows", batch))));
      case "separate" ->
          writeBatches(batch -> List.of(store, other).forEach(each -> each.separate(batch)));
      case "shared" -> writeBatches(batch -> new Stores("for one call").shared(batch));
      case "count" -> writeBatches(batch -> assertResult(batch.size(), store.count(batch)));
      case "counts" ->
          writeBatches(
              batch -> assertResult(batch.size(), Arrays.stream(store.counts(batch)).sum()));
      case "literal" -> writeBatches(batch -> assertResult("OK", store.literal(batch)));
      case "factory" -> writeBatches(batch -> assertResult(List.of(), store.factory(batch)));
      case "receipts" -> writeBatches(this::offerWithOneRetry);
      case "segment" -> {
        writeBatches(store::append);
        store.seal();
      }
      case "tenants" ->
          writeBatches(batch -> DESTINATIONS.forEach(tenant -> writeAsTenant(tenant, batch)));
      case "times" ->
          TIME_TYPES.forEach((type, toTimestamp) ->
              writeBatches(
                  event -> new AnyEvent(event.number(), toTimestamp.apply(toInstant(event))),
                  batch -> store.anyTime(type, batch)));
      case "maps" ->
          writeBatches(
              event ->
                  Map.<String, Object>of(
                      "number", event.number(), "meta", Map.of("@timestamp", event.time())),
              store::maps);
      case "lines" ->
          writeBatches(
              event ->
                  toJson(
                      event,
                      ACCESS_LOG.format(toInstant(event).atOffset(deriveOffset(toInstant(event))))),
              store::lines);
      case "messages" ->
          writeBatches(
              event -> new Message("t", toJson(event, toInstant(event).toString()).getBytes(UTF_8)),
              store::publish);
      case "converted" -> {
        IntStream.range(0, RECORD_COUNT)
            .forEach(number -> store.accept(new Request("client", createEvent(number).time())));
        writeBatches(store::converted);
        Row.awaitRows(pipeline, RECORD_COUNT);
      }
      case "filtered" -> {
        IntStream.range(0, RECORD_COUNT)
            .mapToObj(ShapesApp::createEvent)
            .forEach(event -> {
              store.submit(event);
              store.submit(new Event(-1, event.time() + 500));
            });
        writeBatches(store::filtered);
        Row.awaitRows(pipeline, RECORD_COUNT);
      }
      case "readings" ->
          writeBatches(batch ->
              store.readings(batch.stream().flatMap(ShapesApp::createDeviceReadings).toList()));
      case "keyed" ->
          writeBatches(batch ->
              assertResult(
                  batch.stream().map(event -> "key-" + event.number()).toList(),
                  store.insert(batch)));
      case "gradual" -> writeBatches(store::gradual);
      default -> throw new IllegalArgumentException(pipeline);
    }
  }

  private void offerWithOneRetry(List<Event> batch) {
    if (!store.offer(batch).accepted()) {
      assertResult(true, store.offer(batch).accepted());
    }
  }

  private void writeAsTenant(String tenant, List<Event> batch) {
    Stores.TENANT.set(tenant);
    store.forTenant(batch);
    Stores.TENANT.remove();
  }

  private static void writeBatches(Consumer<List<Event>> writer) {
    writeBatches(event -> event, writer);
  }

  private static <T> void writeBatches(Function<Event, T> toRecord, Consumer<List<T>> writer) {
    BATCHES.forEach(numbers ->
        writer.accept(numbers.stream().map(ShapesApp::createEvent).map(toRecord).toList()));
  }

  private static Event createEvent(int number) {
    return new Event(number, START.plusSeconds(number).toEpochMilli());
  }

  private static Stream<Reading> createDeviceReadings(Event event) {
    return IntStream.range(0, 16)
        .mapToObj(device -> new Reading(event.number(), "device-" + device, event.time()));
  }

  private static Instant toInstant(Event event) {
    return Instant.ofEpochMilli(event.time());
  }

  private static ZoneOffset deriveOffset(Instant time) {
    return ZoneOffset.ofHours((int) (time.getEpochSecond() % 3));
  }

  private static String toJson(Event event, String time) {
    return "{\"number\": %d, \"header\": {\"sentAt\": \"%s\"}}".formatted(event.number(), time);
  }

  private static void assertResult(Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new IllegalStateException("Expected " + expected + ", and got " + actual);
    }
  }
}
