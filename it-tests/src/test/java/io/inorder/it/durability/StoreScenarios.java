package io.inorder.it.durability;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;

/** Applications with more than one store, or with a unique key, for {@link StoresIT}. */
final class StoreScenarios {
  static final String H2_URL = "jdbc:h2:./unique;WRITE_DELAY=0";

  private static final long START_MILLIS = System.currentTimeMillis() - 1000;

  record Row(int id, long time) {}

  record Namespace(String collectionName) {}

  /** Names its store as MongoDB's collection does: in a nested object. */
  record Collection(Namespace namespace) {
    Collection(String name) {
      this(new Namespace(name));
    }

    void write(List<Row> rows) throws IOException {
      Files.write(
          Path.of(namespace.collectionName),
          rows.stream().map(row -> String.valueOf(row.id)).toList(),
          CREATE,
          APPEND);
    }
  }

  /** Each call is one transaction. */
  static final class UniqueTable {
    private int haltAtId = -1;

    void write(List<Row> rows) throws SQLException {
      try (Connection connection = DriverManager.getConnection(H2_URL);
          Statement ddl = connection.createStatement()) {
        ddl.execute("create table if not exists item(id int primary key)");
        connection.setAutoCommit(false);
        try (PreparedStatement insert =
            connection.prepareStatement("insert into item values (?)")) {
          for (Row row : rows) {
            insert.setInt(1, row.id);
            insert.executeUpdate();
          }
        }
        connection.commit();
      }
      if (rows.getLast().id == haltAtId) {
        Runtime.getRuntime().halt(0);
      }
    }

    void flush() {}
  }

  static List<Row> createRows(int fromId, int toId) {
    return IntStream.range(fromId, toId).mapToObj(id -> new Row(id, START_MILLIS + id)).toList();
  }

  void writeFirstStoreAndHalt() throws IOException {
    var first = new Collection("first");
    first.write(createRows(0, 2));
    first.write(createRows(2, 10));
    Runtime.getRuntime().halt(0);
  }

  /** The second store's rows have the same ids as the first one's. */
  void writeSecondStore() throws IOException {
    new Collection("second").write(createRows(0, 3));
  }

  void writeSecondStoreThenFirst() throws IOException {
    new Collection("second").write(createRows(20, 22));
    new Collection("first").write(createRows(10, 12));
  }

  void writeTwoStoresThroughNewReceivers() throws IOException {
    for (int id = 0; id < 40; id += 4) {
      new Collection("first").write(createRows(id + 1, id + 3));
      new Collection("first").write(createRows(id, id + 1));
      new Collection("second").write(createRows(id + 3, id + 4));
    }
  }

  /** Halts after the commit of 5 rows, with more than 40 others still buffered. */
  void haltAfterCommit() throws SQLException {
    var table = new UniqueTable();
    table.write(createRows(0, 1));
    table.haltAtId = 5;
    for (int id = 1; id < 51; id += 5) {
      table.write(createRows(id, id + 5));
    }
    table.flush();
  }

  void writeAfterRestart() throws SQLException {
    new UniqueTable().write(createRows(51, 52));
  }
}
