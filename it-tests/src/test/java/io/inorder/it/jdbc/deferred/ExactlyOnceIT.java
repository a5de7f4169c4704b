package io.inorder.it.jdbc.deferred;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.jdbc.deferred.CommitProxy.Fault;
import io.inorder.it.support.Database;
import io.inorder.it.support.Polling;
import io.inorder.it.support.Postgres;
import io.inorder.it.support.RunningJvm;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * No acknowledged row is lost. On PostgreSQL none is repeated, although the table has no key on its
 * data.
 */
class ExactlyOnceIT {
  @TempDir Path directory;

  @Test
  @Tag("postgres")
  void survivesInterruptedCommitsAndKillsOnPostgres() throws Exception {
    assertThat(interruptAndKill(createTable(Database.POSTGRES), 3, 3)).isZero();
  }

  @Test
  @Tag("postgres")
  @Tag("long")
  void survivesManyInterruptedCommitsAndKillsOnPostgres() throws Exception {
    int killCount = Integer.getInteger("kill.count", 200);
    assertThat(interruptAndKill(createTable(Database.POSTGRES), killCount * 3 / 10, killCount))
        .isZero();
  }

  @Test
  @Tag("mysql")
  void uniqueKeyPreventsRepeatsOnMySql() throws Exception {
    assertThat(interruptAndKill(createTable(Database.MYSQL, "unique (num)"), 2, 1)).isZero();
  }

  /** The repeats also show that the faults hit the interval that matters. */
  @Test
  @Tag("mariadb")
  @Tag("long")
  void repeatsRowsButLosesNoneWithoutAUniqueKeyOnMariaDb() throws Exception {
    assertThat(interruptAndKill(createTable(Database.MARIADB), 2, 1)).isPositive();
  }

  @Test
  @Tag("postgres")
  void survivesServerCrashes() throws Exception {
    crashServer(2);
  }

  @Test
  @Tag("postgres")
  @Tag("long")
  void survives20ServerCrashes() throws Exception {
    crashServer(20);
  }

  private static String createTable(Database database, String... constraints) {
    String url = database.createDatabase();
    Rows.createTable(url, InsertLoad.TABLE, constraints);
    return url;
  }

  /**
   * Of three kills, one is at a random time, one precedes a commit, and one follows a commit. The
   * last is at a commit, so that it leaves rows in the journal.
   */
  private long interruptAndKill(String url, int interruptionCount, int killCount) throws Exception {
    Random random = new Random(Long.getLong("kill.seed", 1));
    List<Fault> faults = List.of(Fault.values());
    try (CommitProxy proxy = new CommitProxy(url)) {
      LoadRuns runs = new LoadRuns(directory, proxy.getUrl());
      for (int kill = 0; kill < killCount; kill++) {
        try (RunningJvm app = runs.startLoad(_ -> {})) {
          for (int i = 0; kill == 0 && i < interruptionCount; i++) {
            await(proxy.interruptCommit(faults.get(i % faults.size()), () -> {}));
            // The next fault should hit another batch, and not only this one's retry.
            Thread.sleep(random.nextInt(300));
          }
          Thread.sleep(random.nextInt(400));
          int phase = (killCount - 1 - kill) % 3;
          if (phase < 2) {
            await(
                proxy.interruptCommit(
                    phase == 0 ? Fault.RESPONSE_LOST : Fault.REQUEST_LOST, app::kill));
          }
        }
      }
      assertThat(runs.countJournaledRows()).isPositive();

      long visibleCount = runs.recoverRows();

      assertThat(Rows.readNumbers(url, InsertLoad.TABLE)).hasSize((int) visibleCount);
      return runs.countRepeatedRows(url);
    }
  }

  /**
   * Other clients commit before the agent reconnects, so that a reissued transaction id would read
   * as committed.
   */
  private void crashServer(int crashCount) throws Exception {
    try (Postgres postgres = Postgres.create();
        CommitProxy proxy = new CommitProxy(postgres.getUrl())) {
      // The WAL writer would otherwise flush an open transaction's id by chance.
      Database.execute(
          postgres.getUrl(),
          "alter system set wal_writer_delay = '10s'",
          "select pg_reload_conf()");
      Rows.createTable(postgres.getUrl(), InsertLoad.TABLE);
      LoadRuns runs = new LoadRuns(directory, proxy.getUrl());
      try (RunningJvm app = runs.startLoad(_ -> {})) {
        for (int crash = 0; crash < crashCount; crash++) {
          await(
              proxy.interruptCommit(
                  crash % 2 == 0 ? Fault.REQUEST_LOST : Fault.RESPONSE_LOST,
                  () -> {
                    proxy.setRefusing(true);
                    postgres.crash();
                  }));
          postgres.start();
          Database.execute(
              postgres.getUrl(),
              Collections.nCopies(20, "select pg_logical_emit_message(true, 'test', '')")
                  .toArray(String[]::new));
          int storedCount = Rows.readNumbers(postgres.getUrl(), InsertLoad.TABLE).size();
          proxy.setRefusing(false);
          Polling.await("writes to resume")
              .until(() ->
                  Rows.readNumbers(postgres.getUrl(), InsertLoad.TABLE).size()
                      > storedCount + 1000);
        }
        app.closeInput();
        app.awaitSuccess();
      }
      assertThat(runs.countRepeatedRows(postgres.getUrl())).isZero();
    }
  }

  private static void await(Future<Void> interruption) throws Exception {
    interruption.get(Polling.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
  }
}
