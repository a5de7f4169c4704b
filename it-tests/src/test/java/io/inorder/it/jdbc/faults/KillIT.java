package io.inorder.it.jdbc.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ScriptedAppDriver;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** After a kill under load, the table has every acknowledged row once, without a restart. */
class KillIT {
  @TempDir Path directory;

  @Test
  @Tag("postgres")
  void losesAndRepeatsNoRow() throws SQLException {
    killRepeatedly(Database.POSTGRES, 2);
  }

  @ParameterizedTest
  @CsvSource({"POSTGRES, 100", "MYSQL, 10", "MARIADB, 10"})
  @Tag("long")
  void losesAndRepeatsNoRowInManyKills(Database database, int killCount) throws SQLException {
    killRepeatedly(database, killCount);
  }

  private void killRepeatedly(Database database, int killCount) throws SQLException {
    String url = database.createDatabase();
    JvmBuilder jvm = LoadDriver.createJvm(directory, database).agent(EventTable.createConfig());
    Random random = new Random(killCount);
    long rowCount = 0;
    long mergedCallCount = 0;
    for (int i = 0; i < killCount; i++) {
      try (ScriptedAppDriver driver = new ScriptedAppDriver(jvm)) {
        LoadDriver load = new LoadDriver(driver, url, InsertLoad.WORKER_COUNT);
        load.awaitCalls(random.nextInt(30, 100));
        driver.app.kill();

        EventTable table = load.verifyTable();
        assertThat(load.getFailures()).isEmpty();
        rowCount += table.rows().size();
        mergedCallCount += table.countMergedCalls();
      }
    }
    System.out.println(
        database
            + ": "
            + killCount
            + " kills, "
            + rowCount
            + " rows, "
            + mergedCallCount
            + " merged calls");
    assertThat(mergedCallCount).isGreaterThan(killCount);
  }
}
