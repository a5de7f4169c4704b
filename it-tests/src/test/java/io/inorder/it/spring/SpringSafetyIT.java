package io.inorder.it.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.TestConfigs;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Calls in Spring Boot that must not be deferred. Each writes a pair of rows, the newer first. */
class SpringSafetyIT {
  private static final String DEFERRED_CONFIG =
      TestConfigs.deferAll(ProjectPaths.readRecipe("spring-jdbc-template"));

  private SpringAppFixture fixture;

  @BeforeEach
  void createFixture(@TempDir Path directory) {
    fixture = new SpringAppFixture(directory);
  }

  @Test
  void generatedIdsThatTheCallerReadsAreRefused() throws SQLException {
    String config = DEFERRED_CONFIG.replace("OrderDao#insertAll", "OrderRowRepository#saveAll");
    RunningJvm app =
        fixture
            .createJvm("store=data-generated-ids", "orders=200")
            .agent(config)
            .run()
            .awaitSuccess();

    assertThat(SpringAppFixture.getAcknowledgedCount(app))
        .as("orders whose key the caller read")
        .isEqualTo(200);
    assertThat(fixture.queryIds("orders")).hasSize(200).doesNotHaveDuplicates();
    assertThat(fixture.getStatus().passedThrough()).containsOnlyKeys("result");
    assertOneWarning(
        app, "returns a java.lang.Iterable", "pipeline.orders.result", "delivery = synchronous");
  }

  @Test
  void rollbackDiscardsItsRows() throws SQLException {
    RunningJvm app =
        fixture.createJvm("scenario=rollback").agent(DEFERRED_CONFIG).run().awaitSuccess();

    assertThat(fixture.queryIds("orders WHERE customer = 'rolled-back'")).isEmpty();
    assertThat(fixture.queryIds("orders WHERE customer = 'committed'")).hasSize(10);
    assertThat(fixture.queryIds("orders WHERE customer = 'no-transaction'")).hasSize(10).isSorted();
    assertThat(fixture.getStatus().passedThrough()).isEqualTo(Map.of("transaction", 10L));
    assertOneWarning(app, "name the method that opens the transaction");
  }

  @Test
  void noRowReachesTheWrongTenant() throws SQLException {
    RunningJvm app =
        fixture.createJvm("scenario=tenants").agent(DEFERRED_CONFIG).run().awaitSuccess();

    assertThat(fixture.queryIds("public.orders"))
        .containsExactly(1, 2, 5, 6, 9, 10, 13, 14, 17, 18);
    assertThat(fixture.queryIds("north.orders"))
        .containsExactly(4, 3, 8, 7, 12, 11, 16, 15, 20, 19);
    assertThat(fixture.getStatus().passedThrough()).isEqualTo(Map.of("thread-context", 5L));
    assertOneWarning(app, "io.inorder.shop.TenantRouting#TENANT", "carry");
  }

  @Test
  void carryOrdersEachTenantsRows() throws SQLException {
    fixture
        .createJvm("scenario=tenants")
        .agent(ProjectPaths.readRecipe("spring-tenants"))
        .run()
        .awaitSuccess();

    assertThat(fixture.queryIds("public.orders"))
        .containsExactly(1, 2, 5, 6, 9, 10, 13, 14, 17, 18);
    assertThat(fixture.queryIds("north.orders"))
        .containsExactly(3, 4, 7, 8, 11, 12, 15, 16, 19, 20);
    assertThat(fixture.getStatus().passedThrough()).isEmpty();
  }

  private static void assertOneWarning(RunningJvm app, String... fragments) {
    assertThat(app.findLines("WARN inorder")).singleElement().asString().contains(fragments);
  }
}
