package io.inorder.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The application of the test harness. It executes commands, first from its arguments and then from
 * standard input, and prints {@code DONE} and the command after each. {@code main} returns at the
 * end of the input. {@link ScriptedAppDriver} controls it from a test, and {@link WriterCall}
 * parses what the writer received.
 *
 * <pre>
 * [b@2, a@1]               call the writer; print THREW if it throws
 * enqueue [a@1]            call the enqueue method with each record
 * slow a 500               make the real write of record a take 500 ms
 * reject a                 make the writer throw on any batch that contains a, until "accept a"
 * await a                  wait until a is written
 * run CLASS#METHOD ARG...  run a scenario that is written in Java; see {@link ScenarioRunner}
 * async COMMAND            run the command on a new thread
 * later 1000               advance the epoch by 1000 ms
 * sleep 300, threads, close, exit, halt
 * </pre>
 *
 * <p>The timestamp of {@code a@100} is 100 ms after the system property {@code script.epoch}, which
 * defaults to one minute before the start. The other forms are {@code a@now}, {@code a@now+500},
 * {@code a@now-500}, {@code a@=1700000000} (exactly that number), {@code a@null}, {@code a@throw}
 * and {@code null}.
 */
public final class ScriptedApp {
  /** Configures this application's writer as the deferred pipeline {@code events}. */
  public static final String CONFIG =
      """
      mode = order
      dir = inorder-data
      pipeline.events.delivery = deferred
      pipeline.events.writer = io.inorder.it.support.ScriptedApp$Store#write
      pipeline.events.late-writer = io.inorder.it.support.ScriptedApp$Store#writeLate
      pipeline.events.timestamp = time
      """;

  /** The setting that makes the agent intercept {@code enqueue} commands. */
  public static final String ENQUEUE =
      "pipeline.events.enqueue = io.inorder.it.support.ScriptedApp#enqueue\n";

  private static final AtomicLong EPOCH_MILLIS =
      new AtomicLong(Long.getLong("script.epoch", System.currentTimeMillis() - 60_000));

  private final Store store = new Store();
  private boolean scenarioFailed;

  /** Returns {@link #CONFIG} with additional {@code settings} of its pipeline. */
  public static String createConfig(String... settings) {
    return CONFIG + TestConfigs.formatSettings("events", settings);
  }

  /** Prints one completed call of a real writer, in the format that {@link WriterCall} parses. */
  public static void printCall(String channel, long startNanos, List<String> names) {
    String thread = Thread.currentThread().getName().replace(' ', '_');
    System.out.println(
        "WRITE %s %s %s %s %s"
            .formatted(channel, thread, startNanos, System.nanoTime(), String.join(",", names)));
  }

  /** A record; {@code date} is its timestamp as written in the command. */
  public record Event(String name, String date, Long millis) {
    static Event parse(String text, long nowMillis) {
      if (text.equals("null")) {
        return null;
      }
      String[] parts = text.split("@", 2);
      return new Event(parts[0], parts[1], parseMillis(parts[1], nowMillis));
    }

    private static Long parseMillis(String date, long nowMillis) {
      if (date.equals("null") || date.equals("throw")) {
        return null;
      }
      if (date.startsWith("now")) {
        return nowMillis + (date.equals("now") ? 0 : Long.parseLong(date.substring(3)));
      }
      return date.startsWith("=")
          ? Long.parseLong(date.substring(1))
          : EPOCH_MILLIS.get() + Long.parseLong(date);
    }

    public Long getTime() {
      if (date.equals("throw")) {
        throw new IllegalStateException("no time");
      }
      return millis;
    }
  }

  /** The writer, which prints each call as it completes. */
  public static final class Store {
    private final Map<String, Long> delayMillisByName = new ConcurrentHashMap<>();
    private final Set<String> rejected = ConcurrentHashMap.newKeySet();
    private final Map<String, CountDownLatch> writeLatches = new ConcurrentHashMap<>();

    public void write(List<Event> batch) {
      store("main", batch);
    }

    public void writeLate(List<Event> batch) {
      store("late", batch);
    }

    public void close() {
      System.out.println("CLOSED");
    }

    private CountDownLatch getWriteLatch(String name) {
      return writeLatches.computeIfAbsent(name, _ -> new CountDownLatch(1));
    }

    private void store(String channel, List<Event> batch) {
      long startNanos = System.nanoTime();
      List<String> names =
          batch.stream().map(event -> event == null ? "null" : event.name).toList();
      if (names.stream().anyMatch(rejected::contains)) {
        System.out.println("REJECTED " + names);
        throw new IllegalArgumentException("rejected");
      }
      names.stream()
          .filter(delayMillisByName::containsKey)
          .map(delayMillisByName::get)
          .forEach(ScriptedApp::sleep);
      printCall(channel, startNanos, names);
      names.forEach(name -> getWriteLatch(name).countDown());
    }
  }

  public static void main(String[] arguments) throws IOException {
    ScriptedApp app = new ScriptedApp();
    List.of(arguments).forEach(app::execute);
    try (var input = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
      input.lines().forEach(app::execute);
    }
    if (app.scenarioFailed) {
      System.exit(1);
    }
  }

  public void enqueue(Event event) {
    System.out.println("ENQUEUED " + event.name);
  }

  private void execute(String command) {
    String[] tokens =
        command.startsWith("[") ? new String[] {"write", command} : command.split(" ", 2);
    switch (tokens[0]) {
      case "write" -> write(tokens[1]);
      case "enqueue" -> parseBatch(tokens[1]).forEach(this::enqueue);
      case "slow" -> {
        String[] nameAndMillis = tokens[1].split(" ", 2);
        store.delayMillisByName.put(nameAndMillis[0], Long.valueOf(nameAndMillis[1]));
      }
      case "reject" -> store.rejected.add(tokens[1]);
      case "accept" -> store.rejected.remove(tokens[1]);
      case "await" -> awaitWrite(tokens[1]);
      case "run" -> scenarioFailed |= !ScenarioRunner.runScenario(tokens[1]);
      case "async" -> new Thread(() -> execute(tokens[1])).start();
      case "later" -> EPOCH_MILLIS.addAndGet(Long.parseLong(tokens[1]));
      case "sleep" -> sleep(Long.parseLong(tokens[1]));
      case "threads" ->
          Thread.getAllStackTraces()
              .keySet()
              .forEach(thread -> System.out.println("THREAD " + thread.getName()));
      case "close" -> store.close();
      case "exit" -> System.exit(0);
      case "halt" -> Runtime.getRuntime().halt(0);
      default -> throw new IllegalArgumentException("Unknown command: " + command);
    }
    System.out.println("DONE " + command);
  }

  private void awaitWrite(String name) {
    try {
      store.getWriteLatch(name).await();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private void write(String records) {
    List<Event> batch = parseBatch(records);
    System.out.println("CALL " + System.nanoTime() + " " + records);
    try {
      store.write(batch);
    } catch (IllegalArgumentException e) {
      System.out.println("THREW " + records);
    }
  }

  private static List<Event> parseBatch(String records) {
    List<Event> batch = new ArrayList<>();
    long nowMillis = System.currentTimeMillis();
    for (String record : records.substring(1, records.length() - 1).split(",", -1)) {
      if (!record.isBlank()) {
        batch.add(Event.parse(record.strip(), nowMillis));
      }
    }
    return batch;
  }

  private static void sleep(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
