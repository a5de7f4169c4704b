package io.inorder.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class ReadingTableTest {
  @Test
  void readsBackSeveralPagesAndReplacesItsOwnTable() throws SQLException {
    Database database = createDatabase("own", "my_readings");
    ReadingTable table = new ReadingTable(database);
    table.create();
    try (ReadingWriter writer = new JdbcReadingWriter(database, new CommitStats())) {
      writer.write(
          LongStream.range(0, 20_002).mapToObj(i -> new Reading(i, "d", i ^ 1, 0)).toList());
    }
    assertThat(table.measureDisorder()).isEqualTo(new DisorderStats(20_002, 0, 10_001, 10_001, 1));

    table.create();

    assertThat(table.measureDisorder().rowCount()).isZero();
  }

  @Test
  void doesNotDropTableItDidNotCreate() throws SQLException {
    new ReadingTable(createDatabase("other", "myXorders")).create();
    Database database = createDatabase("other", "my_orders");
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE my_orders AS SELECT 1 AS total");

      assertThatThrownBy(new ReadingTable(database)::create).hasMessageContaining("--table");

      assertThat(statement.executeQuery("SELECT total FROM my_orders").next()).isTrue();
    }
  }

  @Test
  void rejectsTableNameThatNeedsQuoting() {
    assertThatThrownBy(() -> createDatabase("name", "a; DROP TABLE b"))
        .hasMessageContainingAll("--table", "letters, digits and underscores");
  }

  private static Database createDatabase(String name, String table) {
    return CommandLine.populateCommand(
        new Database(), "--url=jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1", "--table=" + table);
  }
}
