package io.inorder.it.sqlclients;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.PrintedRows;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import java.nio.file.Path;
import java.util.List;

/** A JVM of the sql-apps module that runs one load after another. */
public final class SqlAppJvm implements AutoCloseable {
  private final String name;
  private final RunningJvm app;
  private int runCount;

  public SqlAppJvm(JvmBuilder jvm) {
    name = jvm.getDirectory().getFileName().toString();
    app = jvm.start();
  }

  public static JvmBuilder createJvm(Path directory) {
    Path target = ProjectPaths.resolveFile("it-tests/sql-apps/target");
    return JvmBuilder.main(directory, "io.inorder.sqlapps.SqlApp")
        .classPath(target.resolve("sql-apps.jar"), target.resolve("lib").resolve("*"))
        .property("org.jooq.no-logo", true);
  }

  /** Recreates {@code table} and writes {@code load} to it. Fails if the client throws. */
  public SqlRun runLoad(SqlClient client, String url, String table, SqlLoad load) {
    String label = "run" + ++runCount;
    int firstLineIndex = app.getLines().size();
    app.send(
        "%s --label %s --pool %s --url %s --table %s --rows %d %s"
            .formatted(
                client.getCommandName(),
                label,
                client.pool,
                url,
                table,
                load.rowCount(),
                load.options()));
    String lastLine = app.awaitLine("finished " + label + " ");
    List<String> messages =
        app.getLines().stream()
            .skip(firstLineIndex)
            .filter(line -> !line.startsWith("rows "))
            .toList();
    String description =
        "%s, %s, JVM %s, %s:%n%s"
            .formatted(client, load.name(), name, url, String.join("\n", messages));
    assertThat(lastLine).as(description).endsWith(" 0");
    assertThat(messages).as(description).noneMatch(line -> line.contains("ERROR"));
    return new SqlRun(
        description,
        load.rowCount(),
        PrintedRows.awaitRows(app, label + " "),
        PrintedRows.awaitRows(app, label + "/polled"));
  }

  @Override
  public void close() {
    app.close();
  }
}
