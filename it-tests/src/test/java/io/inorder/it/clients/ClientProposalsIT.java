package io.inorder.it.clients;

import static io.inorder.it.discovery.Suggestion.getBehindFraction;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.discovery.Suggestion;
import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.ProjectPaths;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs real clients with the first proposal of {@code suggest}, or of {@code scan} if they do not
 * use JDBC.
 */
@Tag("long")
class ClientProposalsIT {
  private static final double MAX_BEHIND_FRACTION = 0.005;

  @TempDir Path directory;

  @Test
  void ordersThreeDaoInstances() throws IOException {
    assertOrderedAsSuggested(
        createJvm("DaoInstancesApp"), "dao-instances", Map.of("events", "events"));
  }

  @Test
  void ordersLog4jJdbcAppender() throws IOException {
    assertOrderedAsSuggested(
        createJvm("Log4jJdbcApp").property("log4j2.configurationFile", "log4j2-jdbc.xml"),
        "log4j",
        Map.of("events", "events"));
  }

  @Test
  void ordersSpringDataJpa() throws IOException {
    assertOrderedAsSuggested(
        createJvm("jpa.JpaApp"),
        "jpa",
        Map.of(
            "generated-keys",
            "payment",
            "caller-transaction",
            "payment",
            "async-platform-threads",
            "audit_entry",
            "async-virtual-threads",
            "audit_entry"));
  }

  @Test
  void ordersRabbitListeners(@TempDir Path serverDirectory) throws IOException {
    try (ServerProcesses server = new ServerProcesses(serverDirectory)) {
      assertOrderedAsSuggested(
          createJvm("RabbitApp").args(server.startRabbitMq(), "events"),
          "rabbitmq",
          Map.of("events", "events"));
    }
  }

  @Test
  void ordersMongoDb(@TempDir Path serverDirectory) throws IOException {
    try (ServerProcesses server = new ServerProcesses(serverDirectory)) {
      assertOrderedAsScanned(
          createJvm("MongoApp").args(server.startMongoDb(), "test"), "MongoApp", "BatchQueue");
    }
  }

  @Test
  void ordersR2dbc() throws IOException {
    URI uri = URI.create(Database.POSTGRES.createDatabase().substring("jdbc:".length()));
    String url =
        "r2dbc:pool:postgresql://" + Postgres.USER + "@" + uri.getAuthority() + uri.getPath();
    assertOrderedAsScanned(createJvm("R2dbcApp").args(url, "Mono"), "R2dbcApp", "ReactiveEventDao");
  }

  private JvmBuilder createJvm(String className) {
    return ClientRun.createJvm(directory, className);
  }

  private void assertOrderedAsSuggested(
      JvmBuilder jvm, String client, Map<String, String> tableByScenario) throws IOException {
    ClientRun before = ClientRun.runToCompletion(jvm.agentWithoutFile());
    Suggestion suggestion = Suggestion.create(directory);
    ClientRun after = ClientRun.runToCompletion(jvm.agentWithLongWaits(suggestion.config()));
    new TreeMap<>(tableByScenario)
        .forEach((scenario, table) ->
            suggestion.printComparison(
                client + ", " + scenario,
                table,
                before.getRowOrder(scenario),
                after.getRowOrder(scenario)));
    tableByScenario
        .keySet()
        .forEach(scenario -> assertOrderedOnlyAfter(before, after, scenario, suggestion.config()));
  }

  /**
   * The module holds several applications, so only {@code classNames} and the shared classes are
   * scanned.
   */
  private void assertOrderedAsScanned(JvmBuilder jvm, String... classNames) throws IOException {
    Path target = ProjectPaths.resolveFile("it-tests/client-apps/target");
    Path classes = Files.createDirectories(directory.resolve("classes/io/inorder/clients"));
    for (String name :
        Stream.concat(Stream.of(classNames), Stream.of("Event", "Workload")).toList()) {
      Files.copy(
          target.resolve("classes/io/inorder/clients/" + name + ".class"),
          classes.resolve(name + ".class"));
    }
    String config =
        JvmBuilder.cli(directory, "scan", "classes", target.resolve("lib").toString())
            .run()
            .awaitSuccess()
            .getStdout()
            .replace("\nmode = observe\n", "\nmode = order\n");
    ClientRun before = ClientRun.runToCompletion(jvm);
    ClientRun after = ClientRun.runToCompletion(jvm.agentWithLongWaits(config));
    System.out.printf(
        Locale.ROOT,
        "| %s | `scan` | %.1f%% | | %.1f%% |%n",
        classNames[0],
        100 * getBehindFraction(before.getRowOrder("events")),
        100 * getBehindFraction(after.getRowOrder("events")));
    assertOrderedOnlyAfter(before, after, "events", config);
  }

  private static void assertOrderedOnlyAfter(
      ClientRun before, ClientRun after, String scenario, String config) {
    before.assertDisordered(scenario);
    // With a new thread for each call, only the learned window tells how long to wait.
    double maxFraction =
        scenario.equals("async-virtual-threads")
            ? getBehindFraction(before.getRowOrder(scenario)) / 2
            : MAX_BEHIND_FRACTION;
    assertThat(getBehindFraction(after.getRowOrder(scenario)))
        .as("%s with:%n%s%n%s", scenario, config, after.app().getStderr())
        .isLessThanOrEqualTo(maxFraction);
  }
}
