package io.inorder.kafkaapps;

import static java.util.stream.Collectors.toMap;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;

/**
 * Runs two of sample-target's producers into six partitions of a local broker. Two consumer JVMs
 * read the same messages, one without and one with the agent, and their tables are compared.
 */
public final class KafkaDemo {
  private static final String TOPIC = "readings";
  private static final int PARTITION_COUNT = 6;
  private static final int MESSAGES_PER_SECOND = 2_000;

  private final Path projectRoot;
  private final Path workDirectory;
  private final String broker;

  private KafkaDemo(Path projectRoot, Path workDirectory, String broker) {
    this.projectRoot = projectRoot;
    this.workDirectory = workDirectory;
    this.broker = broker;
  }

  /** The arguments are the project root and the duration in seconds. */
  public static void main(String[] arguments) throws IOException {
    Path workDirectory = Files.createTempDirectory("inorder-kafka-demo");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> cleanUp(workDirectory)));
    int exitCode = 0;
    try {
      System.out.println("Starting a Kafka broker on loopback");
      String broker = LocalBroker.start(workDirectory.resolve("broker"));
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker))) {
        new KafkaDemo(Path.of(arguments[0]).toAbsolutePath(), workDirectory, broker)
            .run(admin, Integer.parseInt(arguments[1]));
      }
    } catch (Exception e) {
      System.err.println("The demo failed: " + e);
      exitCode = 1;
    }
    System.exit(exitCode);
  }

  private void run(Admin admin, int seconds) throws Exception {
    admin.createTopics(List.of(new NewTopic(TOPIC, PARTITION_COUNT, (short) 1))).all().get();
    // Only a partition's leader serves this request, so it waits for the elections.
    countMessages(admin);
    CountDownLatch assigned = new CountDownLatch(2);
    List<Process> consumers = new ArrayList<>();
    for (String name : List.of("without", "with")) {
      consumers.add(startConsumer(name, 2 * MESSAGES_PER_SECOND * seconds, assigned));
    }
    if (!assigned.await(2, TimeUnit.MINUTES)) {
      throw new IOException("the consumers did not join their groups within 2 minutes");
    }
    // The first row waits only briefly for older messages, so no other producer may still be
    // starting.
    Process firstProducer = startProducer(1, seconds);
    while (firstProducer.isAlive() && countMessages(admin) == 0) {
      Thread.sleep(50);
    }
    awaitSuccess(List.of(firstProducer, startProducer(2, seconds)));
    awaitSuccess(consumers);
    awaitSuccess(
        List.of(createSampleCommand(List.of(), "compare", "without", "with").inheritIO().start()));
  }

  private static long countMessages(Admin admin) throws Exception {
    var latest =
        IntStream.range(0, PARTITION_COUNT)
            .boxed()
            .collect(toMap(i -> new TopicPartition(TOPIC, i), i -> OffsetSpec.latest()));
    return admin.listOffsets(latest).all().get().values().stream()
        .mapToLong(end -> end.offset())
        .sum();
  }

  private Process startConsumer(String name, int messageCount, CountDownLatch assigned)
      throws IOException {
    Process process =
        createSampleCommand(
                name.equals("with") ? createAgentOptions("consumer", name) : List.of(),
                "consume",
                "--broker=" + broker,
                "--group=" + name,
                "--messages=" + messageCount,
                "-Kheartbeat.interval.ms=200",
                "--title=" + name + " the agent",
                "--result=" + name)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    new Thread(() -> forwardOutput(name + " the agent", process.errorReader(), assigned)).start();
    return process;
  }

  private Process startProducer(int site, int seconds) throws IOException {
    return createSampleCommand(
            createAgentOptions("producer", "site-" + site),
            "produce",
            "--broker=" + broker,
            "--site=" + site,
            "--rate=" + MESSAGES_PER_SECOND,
            "--duration=" + seconds + "s")
        .inheritIO()
        .start();
  }

  private List<String> createAgentOptions(String role, String instance) {
    return List.of(
        "-Dinorder.dir=" + instance + "-data",
        "-javaagent:%s=%s"
            .formatted(
                projectRoot.resolve("agent/target/inorder-agent.jar"),
                projectRoot.resolve("sample-target/kafka-" + role + ".properties")));
  }

  private ProcessBuilder createSampleCommand(List<String> options, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // Five JVMs start at once, and their optimizing compilers would compete for the CPU.
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(options);
    command.add("-jar");
    command.add(projectRoot.resolve("sample-target/target/sample-target.jar").toString());
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command).directory(workDirectory.toFile());
  }

  /** Counts down once each of the consumer's four threads has partitions. */
  private static void forwardOutput(String name, BufferedReader lines, CountDownLatch assigned) {
    List<String> unassignedThreads = new ArrayList<>(List.of("0", "1", "2", "3"));
    lines
        .lines()
        .filter(line -> !line.isBlank())
        .forEach(line -> {
          System.out.printf("%-17s | %s%n", name, line);
          if (unassignedThreads.removeIf(thread -> line.startsWith("consumer-" + thread + " reads"))
              && unassignedThreads.isEmpty()) {
            assigned.countDown();
          }
        });
  }

  private static void awaitSuccess(List<Process> processes)
      throws InterruptedException, IOException {
    for (Process process : processes) {
      if (process.waitFor() != 0) {
        throw new IOException("sample-target exited with code " + process.exitValue());
      }
    }
  }

  private static void cleanUp(Path workDirectory) {
    ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly);
    try {
      Utils.delete(workDirectory.toFile());
    } catch (IOException e) {
      System.err.println("Could not delete " + workDirectory);
    }
  }
}
