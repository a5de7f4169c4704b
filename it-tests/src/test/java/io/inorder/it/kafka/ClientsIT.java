package io.inorder.it.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.ScriptedAppDriver;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs {@link DeferredScenarios} in one JVM for each client version. */
@ExtendWith(SharedServers.class)
@Order(1)
class ClientsIT {
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Scenarios {
    private final KafkaClient client;
    private final List<String> protocols;
    private ScriptedAppDriver driver;

    Scenarios(KafkaClient client, String... protocols) {
      this.client = client;
      this.protocols = List.of(protocols);
    }

    @BeforeAll
    void startJvm(Broker broker, @TempDir Path directory) {
      String prefix = getClass().getSimpleName() + "-";
      StringBuilder config = new StringBuilder("mode = order\nlog-level = warn\n");
      for (String name : DeferredScenarios.PIPELINES) {
        config.append(
            KafkaConfigs.createDeferredPipeline(
                name,
                broker.createTopic(prefix + name),
                DeferredScenarios.class,
                "write" + Character.toUpperCase(name.charAt(0)) + name.substring(1),
                "drain-on = " + DeferredScenarios.class.getName() + "#flush",
                "window = " + (name.equals("lagging") ? "50ms" : "10m"),
                "max-window = 3s"));
      }
      config.append("pipeline.deduplicated.id = id\npipeline.opaque.max-buffered = 1500\n");
      broker.createTopic(prefix + "other");
      broker.createTopic(prefix + TransparencyScenarios.TOPIC);
      driver =
          new ScriptedAppDriver(
              client.createJvm(directory.resolve(prefix), broker, prefix).agent(config.toString()));
      driver.runScenario(DeferredScenarios.class, "setUp");
      driver.runScenario(TransparencyScenarios.class, "setUp");
    }

    @AfterAll
    void stopJvm() {
      driver.close();
    }

    /** Returns each scenario's method name, followed by the group protocol if it takes one. */
    Stream<List<String>> listScenarios() {
      return Stream.of(DeferredScenarios.class.getDeclaredMethods())
          .filter(method -> (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0)
          .sorted(Comparator.comparing(Method::getName))
          .flatMap(method ->
              method.getParameterCount() == 0
                  ? Stream.of(List.of(method.getName()))
                  : protocols.stream().map(protocol -> List.of(method.getName(), protocol)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("listScenarios")
    void passesScenario(List<String> invocation) {
      String scenario = invocation.getFirst();
      List<String> lines =
          driver.runScenario(
              DeferredScenarios.class,
              scenario,
              invocation.stream().skip(1).toArray(String[]::new));

      assertThat(lines).noneMatch(line -> line.contains("journal, not in Kafka"));
      if (scenario.equals("blocksCommitsBehindADeadLetter")) {
        driver.app.awaitLine("ERROR inorder", "Kafka offsets are not being committed");
      }
      assertThat(lines)
          .filteredOn(line -> line.contains("ERROR inorder"))
          .allMatch(line -> line.contains("failing") && line.contains("dead"));
    }

    /** The agent has replaced the client's auto-commit in this JVM. */
    @ParameterizedTest
    @FieldSource("protocols")
    void autoCommitsLikeTheClientWhileNothingIsBuffered(String protocol) {
      driver.runScenario(
          TransparencyScenarios.class, "autoCommitsAtIntervalRevokeAndClose", protocol);
    }
  }

  @Nested
  class LatestClient extends Scenarios {
    LatestClient() {
      super(KafkaClient.LATEST, "classic", "consumer");
    }
  }

  @Nested
  class OldestClient extends Scenarios {
    OldestClient() {
      super(KafkaClient.OLDEST, "classic");
    }
  }

  @Nested
  @Tag("long")
  class OldestClientWithConsumerProtocol extends Scenarios {
    OldestClientWithConsumerProtocol() {
      super(KafkaClient.OLDEST, "consumer");
    }
  }
}
