package io.inorder.it.spring;

import static io.inorder.metrics.Metric.BEHIND_MAX_IN;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.TestConfigs;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs each recipe in Spring Boot with HikariCP and four concurrent workers. */
@Order(1)
class SpringLoadIT {
  private SpringAppFixture fixture;

  @BeforeEach
  void createFixture(@TempDir Path directory) {
    fixture = new SpringAppFixture(directory);
  }

  @Test
  void rowsAreOutOfOrderWithoutTheAgent() throws SQLException {
    fixture.createJvm("orders=1000").run().awaitSuccess();

    assertThat(fixture.queryRowOrder().getRegressionFraction()).isGreaterThan(0.005);
  }

  @ParameterizedTest
  @CsvSource({
    "jdbc, spring-jdbc-template, synchronous",
    "mybatis, spring-mybatis, synchronous",
    "jdbc, spring-jdbc-template, deferred"
  })
  void closingTheContextWritesEverythingInOrder(String store, String recipe, String delivery)
      throws SQLException {
    RunningJvm app = createJvm(store, recipe, delivery, 2000).run().awaitSuccess();

    assertThat(SpringAppFixture.getAcknowledgedCount(app)).isEqualTo(2000);
    assertOrderedAndComplete(app);
  }

  @ParameterizedTest
  @CsvSource({"mybatis, spring-mybatis", "data, spring-data"})
  void sigtermUnderLoadWritesDeferredRecordsInOrder(String store, String recipe)
      throws SQLException {
    try (RunningJvm app = createJvm(store, recipe, "deferred", 1_000_000).start()) {
      app.awaitLine("submitted 3000");

      assertThat(app.terminate().awaitExit()).isEqualTo(143);
      assertThat(SpringAppFixture.getAcknowledgedCount(app)).isGreaterThanOrEqualTo(3000);
      assertOrderedAndComplete(app);
    }
  }

  @Test
  @Tag("long")
  void sigtermUnderLoadWritesDeferredRecordsOfJdbcTemplateInOrder() throws SQLException {
    sigtermUnderLoadWritesDeferredRecordsInOrder("jdbc", "spring-jdbc-template");
  }

  private JvmBuilder createJvm(String store, String recipe, String delivery, int orderCount) {
    String config = ProjectPaths.readRecipe(recipe);
    return fixture
        .createJvm("store=" + store, "orders=" + orderCount)
        .agentWithLongWaits(delivery.equals("deferred") ? TestConfigs.deferAll(config) : config);
  }

  private void assertOrderedAndComplete(RunningJvm app) throws SQLException {
    long acknowledgedCount = SpringAppFixture.getAcknowledgedCount(app);
    assertThat(app.getOutput()).doesNotContain("ERROR", "Exception");
    assertThat(fixture.getStatus().passedThrough()).as(app.getStderr()).isEmpty();
    assertThat(fixture.getStatus().get(BEHIND_MAX_IN).longValue()).isPositive();
    assertThat(fixture.queryRowOrder())
        .as(app.getStderr())
        .isEqualTo(new RowOrder(acknowledgedCount, 0, 0));
    assertThat(LongStream.of(fixture.queryIds("orders")).distinct().count())
        .isEqualTo(acknowledgedCount);
  }
}
