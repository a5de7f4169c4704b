package io.inorder.it.durability;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.delivery.deferred.journal.DeadLetter;
import io.inorder.intercept.method.codec.CodecException;
import io.inorder.intercept.method.codec.RecordCodec;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.RestartableScriptedApp;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("postgres")
class OutageIT {
  private static final int ROWS_PER_SECOND = 1000;

  @TempDir Path noRetryDirectory;
  @TempDir Path retryDirectory;

  @Test
  void losesNoAcknowledgedRowInDatabaseOutage() throws Exception {
    runOutage(40);
  }

  /** The outage lasts for over 30 s, the timeout of a stalled writer. */
  @Test
  @Tag("long")
  void losesNoAcknowledgedRowInLongDatabaseOutage() throws Exception {
    runOutage(300);
  }

  /**
   * Runs one JVM with retry and one without through the same outage, which ends once {@code
   * failedCallCount} calls have thrown in the latter, at ten a second.
   */
  private void runOutage(int failedCallCount) throws Exception {
    try (Postgres postgres = Postgres.create();
        RunningJvm withoutRetry = startApplication(postgres, noRetryDirectory, "plain", "");
        RunningJvm withRetry =
            startApplication(postgres, retryDirectory, "retrying", "pipeline.rows.retry = true")) {
      List<RunningJvm> apps = List.of(withoutRetry, withRetry);
      apps.forEach(app -> app.awaitLines(30, "ACK"));
      postgres.stop();
      withoutRetry.awaitLines(failedCallCount, "FAILED");
      withRetry.awaitLine("WARN", "retrying the batch");
      postgres.start();
      apps.forEach(app -> app.awaitLines(app.findLines("ACK").size() + 20, "ACK"));
      apps.forEach(RunningJvm::closeInput);
      apps.forEach(RunningJvm::awaitSuccess);

      List<Long> deadLetterIds = readDeadLetterIds(noRetryDirectory);
      List<Long> persistedIds = new ArrayList<>(queryIds(postgres, "plain"));
      persistedIds.addAll(deadLetterIds);
      System.out.printf(
          "Outage: without retry %d rows acknowledged, %d dead letters, %d calls failed in the application; with retry %d acknowledged, %d stored%n",
          LoadApp.getAcknowledgedIds(withoutRetry).size(),
          deadLetterIds.size(),
          failedCallCount,
          LoadApp.getAcknowledgedIds(withRetry).size(),
          queryIds(postgres, "retrying").size());
      assertThat(countMissingRows(withoutRetry, persistedIds)).isZero();
      assertThat(deadLetterIds.size()).as("dead letters").isBetween(1, 5 * ROWS_PER_SECOND);

      assertThat(countMissingRows(withRetry, queryIds(postgres, "retrying"))).isZero();
      assertThat(queryIds(postgres, "retrying")).doesNotHaveDuplicates();
      assertThat(readDeadLetterIds(retryDirectory)).isEmpty();
    }
  }

  private static RunningJvm startApplication(
      Postgres postgres, Path directory, String table, String settings) throws SQLException {
    postgres.execute(LoadApp.getCreateTableSql(table));
    return LoadApp.configureDatabase(
            LoadApp.createJvm(directory, ROWS_PER_SECOND, settings), postgres.getUrl(), table)
        .start();
  }

  private static int countMissingRows(RunningJvm app, List<Long> found) {
    Set<Long> acknowledged = LoadApp.getAcknowledgedIds(app);
    found.forEach(acknowledged::remove);
    return acknowledged.size();
  }

  private static List<Long> queryIds(Postgres postgres, String table) throws SQLException {
    return Arrays.stream(RowOrder.queryColumn(postgres.getUrl(), "select id from " + table))
        .boxed()
        .toList();
  }

  private static List<Long> readDeadLetterIds(Path directory) throws IOException, CodecException {
    RecordCodec codec = new RecordCodec(LoadApp.class.getClassLoader());
    List<Long> ids = new ArrayList<>();
    for (var stored :
        RestartableScriptedApp.openDeadLetters(directory, LoadApp.PIPELINE).listFiles()) {
      DeadLetter deadLetter = stored.read();
      Object[] rows = codec.decode(deadLetter.call().records());
      Arrays.stream(deadLetter.indexes()).forEach(i -> ids.add(((LoadApp.Row) rows[i]).id()));
    }
    return ids;
  }
}
