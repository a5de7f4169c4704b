package io.inorder.it.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of the {@link CaptureScenarios} observes the same with and without the agent. */
class CaptureIT {
  private static final String CONFIG =
      """
      mode = order
      pipeline.events.table = events
      pipeline.events.timestamp = created_at
      pipeline.events.window = 300ms
      """;

  abstract static class Scenarios extends DatabaseJvms {
    Scenarios(Database database) {
      super(database, CONFIG);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void returnsTheDriversCounts(boolean tuned) {
      String options =
          switch (database) {
            case H2 -> ";LOCK_TIMEOUT=9000";
            case POSTGRES -> "&reWriteBatchedInserts=true";
            case MYSQL ->
                "&rewriteBatchedStatements=true&useServerPrepStmts=true&cachePrepStmts=true";
            case MARIADB -> "&useBulkStmts=true&useServerPrepStmts=true";
          };
      assertSorted(compareRuns("counts", "+" + (tuned ? options : "")));
    }

    @ParameterizedTest
    @CsvSource({"12, true", "12, false", "60, true", "60, false"})
    void storesTheSameValuesInBulk(String rowCount, String autoCommit) {
      assertSorted(compareRuns("values", rowCount, autoCommit));
    }

    @ParameterizedTest
    @ValueSource(
        strings = {"transactions", "errorsComeFromExecute", "secondTransactionGetsTheDuplicate"})
    void keepsTransactionSemantics(String scenario) {
      assertSorted(compareRuns(scenario));
    }

    @ParameterizedTest
    @ValueSource(
        strings = {
          "badRowFailsOnlyItsCaller",
          "lockWaitDelaysOnlyItsCaller",
          "generatedKeyIsTheCallers",
          "mutatedValue"
        })
    void observesTheSame(String scenario) {
      compareRuns(scenario);
    }

    @Test
    void executesForRealPastTheMemoryBound() {
      assertThat(compareRuns("transactionLargerThanTheBound"))
          .anyMatch(line -> line.contains("exceed a tenth of the heap"));
    }

    /** Every scenario inserts its first rows in descending order. */
    static void assertSorted(List<String> output) {
      assertThat(output).anyMatch(line -> line.startsWith("ORDER [1, 2"));
    }

    /** Returns the output under the agent. */
    List<String> compareRuns(String scenario, String... options) {
      String[] arguments = Stream.concat(Stream.of(url), Stream.of(options)).toArray(String[]::new);
      List<String> expected = withoutAgent.runScenario(CaptureScenarios.class, scenario, arguments);
      List<String> actual = withAgent.runScenario(CaptureScenarios.class, scenario, arguments);
      assertThat(expected).noneMatch(line -> line.startsWith("ORDER [1, 2"));
      assertThat(selectObservations(actual)).isNotEmpty().isEqualTo(selectObservations(expected));
      assertThat(actual).noneMatch(line -> line.contains("Internal error"));
      return actual;
    }

    private static List<String> selectObservations(List<String> output) {
      return output.stream().filter(line -> line.startsWith("SEEN ")).toList();
    }
  }

  @Nested
  class OnH2 extends Scenarios {
    OnH2() {
      super(Database.H2);
    }
  }

  @Nested
  @Tag("postgres")
  class OnPostgres extends Scenarios {
    OnPostgres() {
      super(Database.POSTGRES);
    }
  }

  @Nested
  @Tag("mysql")
  class OnMySql extends Scenarios {
    OnMySql() {
      super(Database.MYSQL);
    }
  }

  @Nested
  @Tag("mariadb")
  class OnMariaDb extends Scenarios {
    OnMariaDb() {
      super(Database.MARIADB);
    }

    @Test
    void theDriversPoolReusesAConnectionThatWasClosedWithCapturedRows() {
      assertSorted(compareRuns("reusedAfterClose"));
    }
  }
}
