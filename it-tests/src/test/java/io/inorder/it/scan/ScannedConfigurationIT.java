package io.inorder.it.scan;

import static io.inorder.metrics.Metric.BEHIND_MAX_IN;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.StatusReader;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What {@code scan} prints passes {@code check} and orders the writes, with only the mode changed.
 */
class ScannedConfigurationIT {
  @TempDir Path directory;

  @Test
  void ordersTheSampleService() throws SQLException {
    String url = "jdbc:h2:" + directory.resolve("sample");

    RunningJvm app =
        runAsScanned(
            ProjectPaths.getSampleTargetJar(),
            "readings",
            "--rate=2000",
            "--duration=2s",
            "--url=" + url);

    RowOrder order = RowOrder.query(url, "SELECT taken_at FROM sample_readings ORDER BY arrival");
    assertThat(order.rowCount()).isEqualTo(4_000);
    // The service enqueues some readings late, of which synchronous delivery may leave 0.5% behind.
    assertThat(order.behindMaxCount()).as(app.getStderr()).isLessThanOrEqualTo(20);
  }

  @Test
  void ordersTheSpringBootApplication() throws SQLException {
    RunningJvm app = runAsScanned(ProjectPaths.getSpringAppJar(), "orders", "--shop.orders=2000");

    assertThat(
            RowOrder.query(
                "jdbc:h2:" + directory.resolve("shop"), "SELECT id FROM orders ORDER BY arrival"))
        .as(app.getStderr())
        .isEqualTo(new RowOrder(2_000, 0, 0));
  }

  private RunningJvm runAsScanned(Path jar, String pipeline, String... arguments) {
    String scanned =
        JvmBuilder.cli(directory, "scan", jar.toString()).run().awaitSuccess().getStdout();
    String config = scanned.replace("\nmode = observe\n", "\nmode = order\n");
    JvmBuilder.cli(directory, "check", JvmBuilder.CONFIG_FILE, jar.toString())
        .config(config)
        .run()
        .awaitSuccess();

    RunningJvm app =
        JvmBuilder.jar(directory, jar)
            .args(arguments)
            .agentWithLongWaits(config)
            .run()
            .awaitSuccess();

    assertThat(StatusReader.readStatus(directory, pipeline).get(BEHIND_MAX_IN).longValue())
        .as("disorder as the writer was called")
        .isPositive();
    return app;
  }
}
