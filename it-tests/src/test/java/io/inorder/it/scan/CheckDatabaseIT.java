package io.inorder.it.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code check --jdbc-url} against a real server. */
class CheckDatabaseIT {
  @TempDir Path directory;

  @Test
  @Tag("postgres")
  void checksTablesAndColumnsOnPostgres() {
    String url = Database.POSTGRES.createDatabase();
    Database.execute(
        url,
        "create schema sales",
        "create table sales.orders (id bigint, created_at timestamptz, paid boolean)",
        "create table \"Events\" (id bigint, \"takenAt\" bigint) partition by range (\"takenAt\")");
    String config =
        """
        pipeline.valid.table = sales.orders
        pipeline.valid.timestamp = created_at
        pipeline.position.table = events
        pipeline.position.timestamp = 2
        pipeline.table-typo.table = ordres
        pipeline.table-typo.timestamp = created_at
        pipeline.not-a-time.table = public.flags
        pipeline.not-a-time.timestamp = paid
        """;
    Database.execute(url, "create table flags (paid boolean)");
    String driver = JvmBuilder.getCodeSource(Database.POSTGRES.getDriverClass()).toString();

    RunningJvm check =
        JvmBuilder.cli(
                directory, "check", JvmBuilder.CONFIG_FILE, "--jdbc-url", url, "--driver", driver)
            .config(config)
            .run();

    assertThat(check.awaitExit()).as(check.getOutput()).isEqualTo(1);
    assertThat(check.findLines("ok ")).as(check.getOutput()).hasSize(5);
    assertThat(check.findLines("wrong"))
        .as(check.getOutput())
        .satisfiesExactly(
            line -> assertThat(line).contains("pipeline.table-typo.table", "orders"),
            line -> assertThat(line).contains("pipeline.not-a-time.timestamp"));
  }
}
