package io.inorder.it.spring;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.StatusReader;
import io.inorder.metrics.PipelineStatus;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.stream.Stream;

/** Runs the Spring Boot application's fat jar in {@code directory} and queries its database. */
record SpringAppFixture(Path directory) {
  /** {@code settings} override application.properties, and omit the prefix {@code shop.}. */
  JvmBuilder createJvm(String... settings) {
    return JvmBuilder.jar(directory, ProjectPaths.getSpringAppJar())
        .args(Stream.of(settings).map(setting -> "--shop." + setting).toArray(String[]::new));
  }

  /** Returns the count of orders whose write returned normally. */
  static long getAcknowledgedCount(RunningJvm app) {
    return Long.parseLong(app.awaitLine("stored ").substring("stored ".length()));
  }

  /** Returns the ids in insertion order. */
  long[] queryIds(String tableAndCondition) throws SQLException {
    return RowOrder.queryColumn(
        getUrl(), "SELECT id FROM " + tableAndCondition + " ORDER BY arrival");
  }

  RowOrder queryRowOrder() throws SQLException {
    return RowOrder.query(
        getUrl(), "SELECT EXTRACT(EPOCH FROM created_at) * 1000000 FROM orders ORDER BY arrival");
  }

  PipelineStatus getStatus() {
    return StatusReader.readStatus(directory, "orders");
  }

  private String getUrl() {
    return "jdbc:h2:" + directory.resolve("shop") + ";IFEXISTS=TRUE";
  }
}
