package io.inorder.it.clients;

import static io.inorder.it.clients.ClientRun.EVENT_COUNT;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.ProjectPaths;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs all Spring Data JPA scenarios once without the agent, and once with the default delivery.
 */
class SpringDataJpaIT {
  private static ClientRun withoutAgent;
  private static ClientRun withAgent;

  @BeforeAll
  static void runApplication(@TempDir Path directory) {

    String config =
        ProjectPaths.readRecipe("spring-data-jpa") + ProjectPaths.readRecipe("spring-async");
    var runs =
        ClientRun.compareRuns(directory, config, each -> ClientRun.createJvm(each, "jpa.JpaApp"));
    withoutAgent = runs.withoutAgent();
    withAgent = runs.withAgent();
  }

  @ParameterizedTest
  @ValueSource(strings = {"generated-keys", "async-platform-threads", "async-virtual-threads"})
  void storesEveryRowInOrder(String scenario) {
    withoutAgent.assertComplete(EVENT_COUNT, scenario);
    withoutAgent.assertDisordered(scenario);
    withAgent.assertComplete(EVENT_COUNT, scenario);
    withAgent.assertOrdered(scenario);
  }

  @Test
  void ordersCommittedRowsAndDiscardsRolledBackRows() {
    for (ClientRun run : List.of(withoutAgent, withAgent)) {
      assertThat(run.getRowOrder("rolled-back").rowCount()).isPositive();
      run.assertComplete(EVENT_COUNT, "caller-transaction", "rolled-back");
    }
    withoutAgent.assertDisordered("caller-transaction");
    withAgent.assertOrdered("caller-transaction");
  }

  @Test
  void statusOfRepositoryCountsOnlyCommittedRowsAsWritten() {
    withAgent.assertStatusMatchesRows(
        "payments", 2 * EVENT_COUNT, "generated-keys", "caller-transaction");
  }

  @Test
  void statusOfAsyncMethodCountsEachRecordOnce() {
    withAgent.assertStatusMatchesRows(
        "audit", 2 * EVENT_COUNT, "async-platform-threads", "async-virtual-threads");
  }
}
