package io.inorder.it.jdbc.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ScriptedAppDriver;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Controls one run of the {@link InsertLoad} in a forked JVM, on a new table. */
final class LoadDriver {
  private final ScriptedAppDriver driver;
  private final String url;
  private final int earlierLineCount;

  LoadDriver(ScriptedAppDriver driver, String url, int poolSize) {
    this.driver = driver;
    this.url = url;
    earlierLineCount = driver.app.getLines().size();
    EventTable.createTable(url);
    driver.runScenario(InsertLoad.class, "startWorkers", url, Integer.toString(poolSize));
  }

  static JvmBuilder createJvm(Path directory, Database database) {
    return ScriptedAppDriver.createScenarioJvm(directory)
        .librariesOf(database.getDriverClass(), HikariDataSource.class, LoggerFactory.class);
  }

  /** Waits until {@code count} further calls are acknowledged. */
  void awaitCalls(int count) {
    int total = selectLines(InsertLoad.ACKNOWLEDGED).size() + count;
    driver.app.waitUntil(
        total + " acknowledged calls", () -> selectLines(InsertLoad.ACKNOWLEDGED).size() >= total);
  }

  List<String> getFailures() {
    return selectLines(InsertLoad.FAILED);
  }

  void stopWorkers() {
    driver.runScenario(InsertLoad.class, "stopWorkers");
  }

  /** Returns the table, after checking it against the acknowledgments. */
  EventTable verifyTable() throws SQLException {
    EventTable table = EventTable.read(url);
    table.assertStoredOnce(
        selectLines(InsertLoad.ACKNOWLEDGED).stream().map(Long::valueOf).toList(),
        InsertLoad.ROW_COUNT);
    assertThat(driver.app.findLines("Internal error")).isEmpty();
    return table;
  }

  private List<String> selectLines(String prefix) {
    return driver.app.getLines().stream()
        .skip(earlierLineCount)
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .toList();
  }
}
