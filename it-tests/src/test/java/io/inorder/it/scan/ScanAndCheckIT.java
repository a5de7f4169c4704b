package io.inorder.it.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.jr.ob.JSON;

/** The two commands on published libraries and a fat jar: output, exit codes and errors. */
class ScanAndCheckIT {
  private static final Path LIBRARIES =
      ProjectPaths.resolveFile("it-tests/library-apps/target/lib");
  private static final String SHOP = ProjectPaths.getSpringAppJar().toString();

  @TempDir Path directory;

  @Test
  void findsTheInfluxClientsWriterWrapperAndPrivateTime() throws IOException {
    RunningJvm scan =
        runCli("scan", LIBRARIES.toString(), "--package", "org.influxdb", "--json").awaitSuccess();

    assertThat(JSON.std.mapFrom(scan.getStdout()).get("configuration").toString().lines())
        .contains(
            "pipeline.points.writer = org.influxdb.impl.InfluxDBImpl#write(org.influxdb.dto.BatchPoints)",
            "pipeline.points.records = points",
            "pipeline.points.timestamp = time");
  }

  @Test
  void findsAnOpenTelemetryExporter() {
    RunningJvm scan =
        runCli("scan", LIBRARIES.toString(), "--package", "io.opentelemetry.exporter")
            .awaitSuccess();

    assertThat(scan.getStdout())
        .contains("SystemOutLogRecordExporter#export", "timestamp = timestampEpochNanos");
  }

  @Test
  void findingNoWriterIsExitCodeOne() {
    RunningJvm scan = runCli("scan", LIBRARIES.resolve("annotations.jar").toString());

    assertThat(scan.awaitExit()).isOne();
    assertThat(scan.getStdout()).doesNotContain("pipeline.");
    assertThat(scan.getStderr()).contains("Found no likely writer");
  }

  @Test
  void proposesNoLibraryMethodUnlessItsPackageIsSpecified() {
    RunningJvm scan = runCli("scan", LIBRARIES.toString());

    assertThat(scan.awaitExit()).isOne();
    assertThat(scan.getStdout()).contains("\n#pipeline.").doesNotContain("\npipeline.");
    assertThat(scan.getStderr()).contains("--package");
  }

  @Test
  void checkFailsForALibraryWriterThatTheApplicationNeverLoads() {
    String config =
        """
        pipeline.mail.writer = ch.qos.logback.classic.net.SMTPAppender#append
        pipeline.mail.timestamp = instant
        pipeline.console.writer = ch.qos.logback.core.ConsoleAppender#append
        pipeline.console.timestamp = instant
        """;

    RunningJvm check = runCheck(config, SHOP);

    assertThat(check.awaitExit()).isOne();
    assertThat(check.getStdout())
        .containsPattern("unreachable +pipeline.mail.writer")
        .containsPattern("ok +pipeline.console.writer")
        .contains("1 problem.");
  }

  @Test
  void theLibrariesRecipesPassTheCheck() {
    runCheck(
            ProjectPaths.readRecipe("influxdb")
                + ProjectPaths.readRecipe("logback")
                + ProjectPaths.readRecipe("opentelemetry")
                + ProjectPaths.readRecipe("zipkin"),
            LIBRARIES.toString())
        .awaitSuccess();
  }

  @Test
  void checkNamesEachProblemWithItsFix() throws IOException {
    String config =
"""
pipeline.orders.delivery = deferred
pipeline.orders.durability = none
pipeline.orders.enqueue = io.inorder.shop.OrderQueue#sumbit
pipeline.orders.writer = io.inorder.shop.OrderRepository#saveAll
pipeline.orders.timestamp = createdOn
""";

    RunningJvm check = runCheck(config, SHOP, "--json");

    assertThat(check.awaitExit()).isOne();
    Map<String, Object> json = JSON.std.mapFrom(check.getStdout());
    assertThat(json).containsEntry("problems", 3);
    assertThat(json.get("findings"))
        .asInstanceOf(LIST)
        .map(Object::toString)
        .satisfiesExactly(
            writer ->
                assertThat(writer)
                    .contains("verdict=refused", "saveAll", "set pipeline.orders.result"),
            timestamp -> assertThat(timestamp).contains("verdict=wrong", "did you mean createdAt?"),
            enqueue ->
                assertThat(enqueue)
                    .contains("verdict=wrong", "did you mean io.inorder.shop.OrderQueue#submit("));
  }

  @ParameterizedTest
  @CsvSource({
    "scan absent.jar, No such file",
    "scan notes.txt, is not a jar",
    "scan SHOP --package com.acme, no class there",
    "check SHOP notes.txt, configuration first",
    "check notes.txt SHOP, did you mean mode?"
  })
  void badInputIsOneErrorLine(String command, String cause) throws IOException {
    Files.writeString(directory.resolve("notes.txt"), "mdoe = order");

    RunningJvm run =
        runCli(
            Stream.of(command.split(" ", -1))
                .map(word -> word.replace("SHOP", SHOP))
                .toArray(String[]::new));

    assertThat(run.awaitExit()).isEqualTo(2);
    assertThat(run.getLines())
        .filteredOn(line -> !line.matches("(Read|Searching|Scored).*"))
        .singleElement()
        .asString()
        .startsWith("error: ")
        .contains(cause);
  }

  private RunningJvm runCheck(String config, String... arguments) {
    return JvmBuilder.cli(directory, "check", JvmBuilder.CONFIG_FILE)
        .args(arguments)
        .config(config)
        .run();
  }

  private RunningJvm runCli(String... arguments) {
    return JvmBuilder.cli(directory, arguments).run();
  }
}
