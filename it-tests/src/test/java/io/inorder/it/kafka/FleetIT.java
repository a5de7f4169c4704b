package io.inorder.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Postgres;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.StatusReader;
import io.inorder.metrics.Metric;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Three consumer JVMs that join and leave under load. Each starts in a new directory, as a
 * container does, so no journal can compensate for an early commit. They rotate through the commit
 * modes.
 */
@Tag("postgres")
@ExtendWith(SharedServers.class)
@Order(1)
class FleetIT {
  private static final int THREAD_COUNT = 2;
  private static final List<String> COMMIT_MODES = List.of("SYNC", "AUTO", "ASYNC");
  private static final String EAGER = "-Kheartbeat.interval.ms=200";
  private static final String CONSUMER_PROTOCOL = "-Kgroup.protocol=consumer";

  private record Member(RunningJvm jvm, Path directory) {}

  private final Broker broker;
  private final Postgres postgres;
  private final List<Member> fleet = new ArrayList<>();

  /** Includes those that have left the fleet. */
  private final List<Member> members = new ArrayList<>();

  private final List<RunningJvm> started = new ArrayList<>();
  private final Random random = new Random(5);
  private SampleTopology topology;
  private String table;
  private String[] settings;
  private boolean namesTable;

  @TempDir Path directory;

  FleetIT(Broker broker, Postgres postgres) {
    this.broker = broker;
    this.postgres = postgres;
  }

  @AfterEach
  void stopJvms() {
    started.forEach(RunningJvm::close);
  }

  @Test
  void keepsEachKeyInOrderThroughJoinsAndLeaves() {
    runJoinsAndLeaves("leaves", 1, CONSUMER_PROTOCOL);
  }

  @Test
  @Tag("long")
  void keepsEachKeyInOrderWithATablePipeline() {
    namesTable = true;
    runJoinsAndLeaves("table", 2, CONSUMER_PROTOCOL);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"eager", "cooperative", "consumer"})
  void keepsEachKeyInOrderThroughManyJoinsAndLeaves(String protocol) {
    String sticky = "org.apache.kafka.clients.consumer.CooperativeStickyAssignor";
    switch (protocol) {
      case "eager" -> runJoinsAndLeaves(protocol, 6, EAGER);
      case "consumer" -> runJoinsAndLeaves(protocol, 6, CONSUMER_PROTOCOL);
      default -> runJoinsAndLeaves(protocol, 6, EAGER, "-Kpartition.assignment.strategy=" + sticky);
    }
  }

  @Test
  void losesNothingThroughAKill() {
    runKills("kills", 1);
  }

  @Test
  @Tag("long")
  void losesNothingThroughTwentyKills() {
    runKills("twenty_kills", 20);
  }

  private void runJoinsAndLeaves(String name, int leaveCount, String... clientSettings) {
    RunningJvm producer = startFleet(name, clientSettings);
    for (int i = 0; i < leaveCount; i++) {
      stopMember(removeMemberWithBufferedRecords());
      addMember();
    }
    long sentCount = stopFleet(producer);

    assertThat(topology.countRegressionsWithinKeys(table))
        .as(() -> "rows out of order in their key; " + describeFleet())
        .isZero();
    assertThat(topology.countRows(table))
        .as(() -> "rows, with duplicates; " + describeFleet())
        .isEqualTo(sentCount);
  }

  /** Returns the table's anomalies, and the status and output of each consumer that has run. */
  private String describeFleet() {
    var description = new StringBuilder(topology.describeAnomalies(table));
    for (Member member : members) {
      description.append(
          "%n--- %s%n%s%n%s"
              .formatted(
                  member.directory.getFileName(),
                  StatusReader.readStatus(member.directory, "readings"),
                  member.jvm.getOutput()));
    }
    return description.toString();
  }

  private void runKills(String name, int killCount) {
    RunningJvm producer = startFleet(name, EAGER, "-Ksession.timeout.ms=3000");
    for (int i = 1; i <= killCount; i++) {
      removeMemberWithBufferedRecords().jvm.kill();
      if (i % 5 == 0) {
        stopMember(removeMemberWithBufferedRecords());
        startMember();
      }
      addMember();
    }
    long sentCount = stopFleet(producer);
    System.out.printf(
        "%d kills: %d sent, none lost, %d duplicates%n",
        killCount, sentCount, topology.countRows(table) - sentCount);
  }

  /** Starts two consumers and the load, and then lets the third join. */
  private RunningJvm startFleet(String name, String... clientSettings) {
    table = "fleet_" + name;
    settings = clientSettings;
    topology = new SampleTopology(broker, postgres, directory, table);
    startMember();
    fleet.get(0).jvm.awaitLine(" reads ");
    RunningJvm producer = topology.createProducer(1, "--rate=1000", "--duration=1h").start();
    started.add(producer);
    startMember();
    topology.awaitRows(producer, table, 1);
    addMember();
    return producer;
  }

  /** Stops the producer, and returns the message count once all are in the table and committed. */
  private long stopFleet(RunningJvm producer) {
    topology.awaitRows(producer, table, broker.countMessages(table));
    producer.kill();
    RunningJvm consumer = fleet.get(0).jvm;
    consumer.waitUntil(
        "the last commit", () -> broker.sumCommittedOffsets(table) == broker.countMessages(table));
    long sentCount = broker.countMessages(table);
    assertThat(topology.countDistinctRows(table))
        .as("rows, when all is committed")
        .isEqualTo(sentCount);
    List<Member> remaining = List.copyOf(fleet);
    remaining.forEach(member -> member.jvm.terminate());
    remaining.forEach(this::stopMember);
    return sentCount;
  }

  private void startMember() {
    String instance = "consumer-" + started.size();
    RunningJvm jvm =
        topology
            .createConsumer(
                instance, table, "--threads=" + THREAD_COUNT, "-Kauto.commit.interval.ms=200")
            .args("--commit=" + COMMIT_MODES.get(started.size() % COMMIT_MODES.size()))
            .args(started.isEmpty() ? new String[0] : new String[] {"--append"})
            .args(settings)
            .agent(
                namesTable ? topology.getTableConsumerConfig(table) : topology.getConsumerConfig())
            .start();
    started.add(jvm);
    members.add(new Member(jvm, directory.resolve(instance)));
    fleet.add(members.getLast());
  }

  private void addMember() {
    startMember();
    fleet.get(fleet.size() - 1).jvm.awaitLine(" reads ");
    broker.awaitMembers(table, THREAD_COUNT * fleet.size());
  }

  private void stopMember(Member member) {
    member.jvm.terminate().awaitExit();
    assertThat(member.jvm.findLines("ERROR inorder")).isEmpty();
    assertThat(StatusReader.readStatus(member.directory, "readings").passedThrough()).isEmpty();
  }

  /** Removes a member from the fleet while it has buffered records, which are not journaled. */
  private Member removeMemberWithBufferedRecords() {
    Member member = fleet.remove(random.nextInt(fleet.size()));
    StatusReader.awaitStatus(
        member.jvm,
        member.directory,
        "readings",
        status -> status.get(Metric.HELD_RECORDS).longValue() > 0);
    return member;
  }
}
