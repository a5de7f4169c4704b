package io.inorder.it.jdbc.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.TestConfigs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the same programs without and with the agent, and compares their results, exceptions and
 * tables. {@code -Ddifferential.seeds=100} runs more random programs, and the value matrix with
 * every set of driver options.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DifferentialSuite {
  static final String DEFERRED = "delivery = deferred";

  private static final int DEFAULT_SEED_COUNT = 3;
  private static final int SEED_COUNT =
      Integer.getInteger("differential.seeds", DEFAULT_SEED_COUNT);
  private static final int MAX_REPORTED_LINE_COUNT = 4;
  private static final int MAX_REPORTED_LINE_LENGTH = 500;

  private final Database database;
  private final String config;
  private final boolean isDeferred;
  private Application withoutAgent;
  private Application withAgent;

  /** {@code settings}, such as {@code window = 1s}, belong to the table's pipeline. */
  DifferentialSuite(Database database, String... settings) {
    this.database = database;
    this.isDeferred = List.of(settings).contains(DEFERRED);
    this.config =
        "mode = order\ndir = inorder-data\n"
            + TestConfigs.formatSettings("items", "table = items", "timestamp = created_at")
            + TestConfigs.formatSettings("items", settings);
  }

  /** A JVM with a database of its own. */
  private record Application(ScriptedAppDriver driver, Path directory, String url) {
    List<String> run(String scenario, String options, String... arguments) {
      return driver.runScenario(
          ProgramRunner.class,
          scenario,
          Stream.concat(Stream.of(url + options), Stream.of(arguments)).toArray(String[]::new));
    }

    Application withUrl(String otherUrl) {
      return new Application(driver, directory, otherUrl);
    }

    List<String> readTranscript() throws IOException {
      return Files.readAllLines(directory.resolve(ProgramRunner.TRANSCRIPT_FILE));
    }
  }

  @BeforeAll
  void startApplications(@TempDir Path directory) {
    withoutAgent =
        startApplication(ScriptedAppDriver.createScenarioJvm(directory.resolve("without")));
    withAgent =
        startApplication(
            ScriptedAppDriver.createScenarioJvm(directory.resolve("with")).agent(config));
  }

  private Application startApplication(JvmBuilder jvm) {
    // This zone has daylight saving time, and an offset that is not a whole hour.
    jvm.librariesOf(database.getDriverClass()).property("user.timezone", "America/St_Johns");
    jvm.property(Program.DEFERRED_PROPERTY, isDeferred);
    // H2's error messages would include its statistics.
    String url = database.createDatabase() + (database == Database.H2 ? ";ANALYZE_AUTO=0" : "");
    return new Application(new ScriptedAppDriver(jvm), jvm.getDirectory(), url);
  }

  @AfterAll
  void stopApplications() {
    withoutAgent.driver.close();
    withAgent.driver.close();
  }

  private List<String> listDriverOptions() {
    return switch (database) {
      case H2 -> List.of("");
      case POSTGRES ->
          List.of(
              "",
              "&reWriteBatchedInserts=true",
              "&stringtype=unspecified&prepareThreshold=1",
              "&binaryTransfer=false",
              "&preferQueryMode=simple");
      case MYSQL ->
          List.of(
              "",
              "&rewriteBatchedStatements=true",
              "&useServerPrepStmts=true&cachePrepStmts=true",
              "&connectionTimeZone=UTC&sendFractionalSeconds=false");
      case MARIADB ->
          List.of(
              "",
              "&useServerPrepStmts=true&useBulkStmts=true",
              "&useBulkStmtsForInserts=false",
              "&rewriteBatchedStatements=true");
    };
  }

  /** Matches the paths that a binding, other than a stream, is not expected to take. */
  private String getBulkExceptions() {
    return switch (database) {
      case H2 -> ".*setArray";
      case MYSQL, MARIADB -> ".*DOUBLE setFloat";
      // The server casts or parses these values.
      case POSTGRES ->
          "COPY: (REAL setDouble|DOUBLE setFloat|DECIMAL setDouble|(TIME|INTEGERS|TEXTS) .*|(TIMESTAMP|ZONED) .*(setString|OTHER).*|ZONED .*LocalDateTime.*|TIMESTAMP .*OffsetDateTime.*)";
    };
  }

  Stream<String> selectMatrixOptions() {
    return SEED_COUNT > DEFAULT_SEED_COUNT ? listDriverOptions().stream() : Stream.of("");
  }

  IntStream selectSeeds() {
    return IntStream.range(0, SEED_COUNT);
  }

  @ParameterizedTest
  @MethodSource("selectMatrixOptions")
  void storesEveryTypeAsTheDriverDoes(String options) throws IOException {
    List<String> output = compareRuns("runValueMatrix", options);

    assertThat(selectLines(output, ProgramRunner.MERGED_ROUND)).hasSizeGreaterThan(20);
    if (isDeferred) {
      assertThat(output).noneMatch(line -> line.contains("delivered synchronously"));
    } else if (options.isEmpty()) {
      assertThat(selectLines(output, ProgramRunner.NOT_IN_BULK))
          .allMatch(line -> line.endsWith("Stream") || line.matches(getBulkExceptions()));
    }
  }

  @ParameterizedTest
  @MethodSource("selectSeeds")
  void randomProgramObservesTheSame(int seed) throws IOException {
    List<String> options = listDriverOptions();
    List<String> output =
        compareRuns("runRandomProgram", options.get(seed % options.size()), Integer.toString(seed));

    assertThat(selectLines(output, ProgramRunner.MERGED_ROUND)).as("%s", output).isNotEmpty();
  }

  /** Returns the output under the agent. */
  private List<String> compareRuns(String scenario, String options, String... arguments)
      throws IOException {
    if (isDeferred) {
      // A table is delivered synchronously for a while after a program has kept reading it.
      withoutAgent = withoutAgent.withUrl(database.createDatabase());
      withAgent = withAgent.withUrl(database.createDatabase());
    }
    CompletableFuture<List<String>> baseline =
        CompletableFuture.supplyAsync(
            () -> withoutAgent.run(scenario, options, arguments), Thread::startVirtualThread);
    List<String> output = withAgent.run(scenario, options, arguments);

    assertThat(selectLines(baseline.join(), ProgramRunner.MERGED_ROUND)).isEmpty();
    List<String> expected = withoutAgent.readTranscript();
    List<String> actual = withAgent.readTranscript();
    List<String> differences =
        new ArrayList<>(findMissingLines("without the agent: ", expected, actual));
    differences.addAll(findMissingLines("with the agent:    ", actual, expected));
    assertThat(actual.equals(expected))
        .withFailMessage(
            "The transcripts differ, with the options '%s':%n%s",
            options, String.join("\n", differences))
        .isTrue();
    assertThat(output)
        .noneMatch(line -> line.contains("Internal error") || line.contains("dead letter"));
    return output;
  }

  private static List<String> findMissingLines(
      String prefix, List<String> lines, List<String> otherLines) {
    Set<String> others = new HashSet<>(otherLines);
    return lines.stream()
        .filter(line -> !others.contains(line))
        .limit(MAX_REPORTED_LINE_COUNT)
        .map(line -> prefix + line.substring(0, Math.min(line.length(), MAX_REPORTED_LINE_LENGTH)))
        .toList();
  }

  private static List<String> selectLines(List<String> output, String prefix) {
    return output.stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .toList();
  }
}
