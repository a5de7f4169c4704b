package io.inorder.it.durability;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.Polling;
import io.inorder.it.support.RestartableScriptedApp;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.RunningJvm;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("postgres")
class KillIT {
  /**
   * With window = auto, which starts at several seconds, a run would be killed before its first
   * write.
   */
  private static final String SHORT_WINDOW = "pipeline.rows.window = 200ms";

  private static final String REPEATED_CALLS_BY_RUN =
      """
      select count(distinct call) from (
        select run, call, lead(arrival) over (partition by id order by arrival) as again from rows
      ) copies where again is not null group by run
      """;

  @TempDir Path directory;

  @Test
  void losesNoRowsInFourKills() throws Exception {
    killAndRestart(4);
  }

  @Test
  @Tag("long")
  void losesNoRowsInTwoHundredKills() throws Exception {
    killAndRestart(200);
  }

  private void killAndRestart(int killCount) throws Exception {
    String url = Database.POSTGRES.createDatabase();
    Database.execute(url, LoadApp.getCreateTableSql("rows"));
    Random random = new Random(killCount);
    Set<Long> acknowledged = new HashSet<>();
    long journalOnlyRowCount = 0;
    for (int run = 0; run <= killCount; run++) {
      try (RunningJvm app =
          LoadApp.configureDatabase(LoadApp.createJvm(directory, 5000, SHORT_WINDOW), url, "rows")
              .property("run", run)
              .start()) {
        // Every fourth kill may occur during startup or recovery.
        if (run % 4 != 1 || run == killCount) {
          app.awaitLines(30, "ACK");
          String query = "select count(distinct call) from rows where run = " + run;
          Polling.await("several writes").until(() -> RowOrder.queryColumn(url, query)[0] > 5);
        }
        if (run < killCount) {
          Thread.sleep(random.nextInt(1500));
          app.kill();
          journalOnlyRowCount +=
              RestartableScriptedApp.countUnwrittenRecords(directory, LoadApp.PIPELINE);
        } else {
          app.closeInput();
          app.awaitSuccess();
        }
        acknowledged.addAll(LoadApp.getAcknowledgedIds(app));
      }
    }

    long[] stored = RowOrder.queryColumn(url, "select id from rows");
    long[] repeatedCalls = RowOrder.queryColumn(url, REPEATED_CALLS_BY_RUN);
    int acknowledgedCount = acknowledged.size();
    Arrays.stream(stored).forEach(acknowledged::remove);
    System.out.printf(
        "%d kills: %d rows acknowledged, %d held at the kills, %d lost, %d repeated in %d batches%n",
        killCount,
        acknowledgedCount,
        journalOnlyRowCount,
        acknowledged.size(),
        stored.length - Arrays.stream(stored).distinct().count(),
        Arrays.stream(repeatedCalls).sum());
    assertThat(journalOnlyRowCount).as("rows that only the journal had").isPositive();

    assertThat(acknowledged.size()).as("rows lost").isZero();
    assertThat(Arrays.stream(repeatedCalls).max().orElse(0))
        .as("batches repeated after one kill")
        .isLessThanOrEqualTo(1);
    assertThat(RestartableScriptedApp.openDeadLetters(directory, LoadApp.PIPELINE).getRecordCount())
        .isZero();
  }
}
