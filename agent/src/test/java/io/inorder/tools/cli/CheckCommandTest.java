package io.inorder.tools.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckCommandTest {
  private static final String URL =
      "jdbc:h2:mem:;INIT=CREATE TABLE orders (created_at TIMESTAMP, paid BOOLEAN)";

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "orders, created_at, 0, orders.created_at is a TIMESTAMP",
    "public.orders, created_at, 0, No problems",
    "sales.orders, created_at, 1, no table sales.orders",
    "order, created_at, 1, did you mean ORDERS?",
    "orders, created, 1, only CREATED_AT",
    "orders, paid, 1, is a BOOLEAN; expected a timestamp"
  })
  void checksATablePipelineAgainstTheDatabase(
      String table, String column, int exitCode, String message) throws Exception {
    Path config =
        Files.writeString(
            directory.resolve("agent.properties"),
            "pipeline.p.table = " + table + "\npipeline.p.timestamp = " + column);

    CliResult result =
        CliResult.of(
            "check", config, "--driver", MeasureCommandTest.findH2Jar(), "--jdbc-url", URL);

    assertThat(result.out()).as(result.err()).contains(message);
    assertThat(result.exitCode()).isEqualTo(exitCode);
  }
}
