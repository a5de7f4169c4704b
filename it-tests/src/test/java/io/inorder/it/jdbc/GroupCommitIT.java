package io.inorder.it.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.TestConfigs;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Overlapping batches are stored in timestamp order, and a poller by id misses no row. */
class GroupCommitIT {
  private static final String CONFIG =
      """
      mode = order
      pipeline.plain.table = batches, transactions, single_rows, multi_rows, keyed_rows
      pipeline.plain.timestamp = created_at
      pipeline.queued.table = queued_rows
      pipeline.queued.timestamp = created_at
      pipeline.queued.enqueue = io.inorder.it.jdbc.OrderLoad#enqueueForTable
      pipeline.method.writer = io.inorder.it.jdbc.OrderLoad#saveOrders
      pipeline.method.timestamp = createdAt
      pipeline.method.enqueue = io.inorder.it.jdbc.OrderLoad#enqueueForWriter
      pipeline.batch.writer = io.inorder.it.jdbc.OrderLoad#saveBatch
      pipeline.batch.timestamp = createdAt
      pipeline.keys.writer = io.inorder.it.jdbc.OrderLoad#saveWithKeys
      pipeline.keys.timestamp = createdAt
      pipeline.locked.writer = io.inorder.it.jdbc.OrderLoad#saveOrdersUnderLock
      pipeline.locked.timestamp = createdAt
      """
          // All loads run at once, and a worker that they delay must still be awaited.
          + Stream.of("plain", "queued", "method", "batch", "keys", "locked")
              .map(name -> TestConfigs.formatSettings(name, "window = 3s", "max-window = 1m"))
              .collect(joining());

  private static final List<String> MERGED_LOADS =
      List.of(
          "batches:BATCH:queue",
          "transactions:TRANSACTION:queue",
          "single_rows:ROWS_IN_TRANSACTION:queue",
          "multi_rows:MULTI_ROW:queue",
          "queued_rows:BATCH:enqueue",
          "written_transactions:TRANSACTION:writer",
          "written_batches:BATCH:batch-writer");
  private static final List<String> REAL_LOADS =
      List.of("keyed_rows:GENERATED_KEYS:queue", "written_keys:GENERATED_KEYS:key-writer");

  record Result(int behindCount, int missedCount) {
    static Result parse(List<String> output, String load) {
      String prefix = "RESULT " + load.substring(0, load.indexOf(':')) + " ";
      String[] fields =
          output.stream()
              .filter(line -> line.startsWith(prefix))
              .findFirst()
              .orElseThrow()
              .split(" ", -1);
      return new Result(Integer.parseInt(fields[2]), Integer.parseInt(fields[3]));
    }
  }

  abstract static class Scenarios extends DatabaseJvms {
    private List<String> baselineOutput;
    private List<String> agentOutput;

    Scenarios(Database database) {
      super(database, CONFIG);
    }

    @BeforeAll
    void runAllLoads() {
      String loads = String.join(",", MERGED_LOADS) + "," + String.join(",", REAL_LOADS);
      baselineOutput = runLoads(false, loads);
      agentOutput = runLoads(true, loads);
    }

    @ParameterizedTest
    @FieldSource("io.inorder.it.jdbc.GroupCommitIT#MERGED_LOADS")
    void mergesOverlappingBatches(String load) {
      assertThat(Result.parse(baselineOutput, load).behindCount).isGreaterThan(100);
      assertThat(Result.parse(agentOutput, load)).as("%s", agentOutput).isEqualTo(new Result(0, 0));
    }

    @ParameterizedTest
    @FieldSource("io.inorder.it.jdbc.GroupCommitIT#REAL_LOADS")
    void realExecutionKeepsItsTurnUntilTheCommit(String load) {
      assertThat(Result.parse(baselineOutput, load).missedCount).isPositive();
      assertThat(Result.parse(agentOutput, load).missedCount).as("%s", agentOutput).isZero();
    }

    List<String> runLoads(boolean hasAgent, String loads) {
      return (hasAgent ? withAgent : withoutAgent)
          .runScenario(
              OrderLoad.class,
              "runAll",
              database.createDatabase(),
              Boolean.toString(hasAgent),
              loads);
    }
  }

  @Nested
  class OnH2 extends Scenarios {
    OnH2() {
      super(Database.H2);
    }

    @Test
    void aWriterWithALockKeepsItsTurnsAtTheMethod() {
      String load = "locked_rows:SINGLE_ROW:lock";
      assertThat(Result.parse(runLoads(false, load), load).behindCount).isPositive();

      List<String> output = runLoads(true, load);

      assertThat(Result.parse(output, load).behindCount).as("%s", output).isZero();
      assertThat(output).anyMatch(line -> line.contains("one call insert at a time"));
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
  }
}
