package io.inorder.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.jr.ob.JSON;

/** {@code measure} retains only the timestamps of rows. */
class LargeInputIT {
  @TempDir Path directory;

  @Test
  void tenMillionRowsFitHalfAGigabyte() throws IOException {
    try (Writer rows = Files.newBufferedWriter(directory.resolve("rows.csv"))) {
      rows.write("t\n");
      for (long row = 0; row < 10_000_000; row++) {
        // Each block of 16 is reversed, so the sorter's fast path does not apply.
        rows.write(Long.toString(1_700_000_000 + (row ^ 15)));
        rows.write('\n');
      }
    }

    RunningJvm run =
        JvmBuilder.cli(directory, "measure", "rows.csv", "--time", "t", "--json")
            .fullSpeed()
            .heap("512m")
            .run();

    assertThat(JSON.std.mapFrom(run.awaitSuccess().getStdout()))
        .containsEntry("rows", 10_000_000)
        .containsEntry("adjacent_regressions", 9_375_000)
        .containsEntry("max_shift", 15);
  }

  @Test
  @Tag("postgres")
  void aQueryLargerThanTheHeapIsStreamed() throws IOException {

    RunningJvm run =
        JvmBuilder.cli(
                directory,
                "measure",
                "--json",
                "--time",
                "at",
                "--jdbc-url",
                Database.POSTGRES.createDatabase())
            .args("--driver", JvmBuilder.getCodeSource(org.postgresql.Driver.class).toString())
            .args(
                "--query",
                "SELECT repeat('x', 500) AS padding, timestamptz '2025-03-30 00:59:00Z'"
                    + " + (n # 1) * interval '1500 microseconds' AS at"
                    + " FROM generate_series(0, 199999) n")
            .heap("48m")
            .env("TZ", "Europe/Berlin")
            .run();

    assertThat(JSON.std.mapFrom(run.awaitSuccess().getStdout()))
        .containsEntry("rows", 200_000)
        .containsEntry("adjacent_regressions", 100_000)
        .containsEntry("max_regression_ms", 1.5);
  }
}
