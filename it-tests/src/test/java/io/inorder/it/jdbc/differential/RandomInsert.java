package io.inorder.it.jdbc.differential;

import io.inorder.it.support.Database;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * One use of a statement that inserts into {@code items}, with random columns, values and faults.
 */
final class RandomInsert {
  private static final String OVERFLOWING_LITERALS = "2147483648, 'x'";
  private static final List<String> LITERALS =
      List.of(
          "null, null",
          "default, default",
          "-12, 'it''s'",
          "1e2, '?, (?)'",
          "1 + 1, 'a\\tb'",
          "'7', 8",
          "2.5, ''",
          OVERFLOWING_LITERALS,
          "true, upper('x')");

  private enum Style {
    BATCH,
    LARGE_BATCH,
    REUSED_BATCH,
    SINGLE_ROWS,
    MULTI_ROW,
    LITERALS,
    GENERATED_KEYS,
    KEY_QUERY,
    UPSERT
  }

  private enum Fault {
    NONE,
    EDGE_VALUE,
    WRONG_TYPE,
    DUPLICATE_KEY,
    NULL_TIMESTAMP,
    MISSING_PARAMETER,
    MUTATED_VALUE
  }

  private final Client client;
  private final Connection connection;
  private final Tables tables;
  private final Random random;
  private final Style style;
  private final Fault fault;
  private final int rowCount;
  private final int faultyRow;
  private final List<Binding<?>> bindings;

  RandomInsert(Client client, Tables tables, List<Binding<?>> allBindings, Random random) {
    this.client = client;
    this.connection = client.getConnection();
    this.tables = tables;
    this.random = random;
    style = random.nextInt(3) == 0 ? Style.BATCH : select(random, List.of(Style.values()));
    fault =
        random.nextInt(3) > 0
            ? Fault.NONE
            : select(
                random,
                Program.IS_DEFERRED
                    ? List.of(Fault.MISSING_PARAMETER, Fault.MUTATED_VALUE)
                    : List.of(Fault.values()));
    rowCount =
        random.nextInt(4) == 0 && style != Style.SINGLE_ROWS
            ? random.nextInt(30, 70)
            : random.nextInt(1, 7);
    faultyRow = random.nextInt(rowCount);
    Map<ValueColumn, Binding<?>> bindingByColumn = new LinkedHashMap<>();
    for (int i = random.nextInt(4); i >= 0; i--) {
      Binding<?> binding = select(random, allBindings);
      if (fault == Fault.WRONG_TYPE && i == 0) {
        binding = binding.withColumn(select(random, ValueColumn.listColumns(tables.database)));
      }
      bindingByColumn.put(binding.column(), binding);
    }
    bindings = List.copyOf(bindingByColumn.values());
  }

  static <T> T select(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  void execute() {
    String description =
        "%s of %d, %s at %d, %s"
            .formatted(
                style,
                rowCount,
                fault,
                faultyRow,
                bindings.stream().map(Binding::getLabel).toList());
    client.observeCommand(
        description,
        () -> {
          switch (style) {
            case LITERALS -> insertLiterals();
            case KEY_QUERY -> insertAndQueryKey();
            default -> insertPrepared();
          }
        });
  }

  private void insertPrepared() throws SQLException {
    String table = selectTableName();
    String sql = Client.createInsert(table, bindings, style == Style.MULTI_ROW ? rowCount : 1);
    if (style == Style.UPSERT) {
      sql =
          switch (tables.database) {
            case H2 -> sql.replace("insert into", "merge into");
            case POSTGRES -> sql + " on conflict do nothing";
            case MYSQL, MARIADB -> sql + " on duplicate key update c_integer = 1";
          };
    }
    try (PreparedStatement insert =
        style == Style.GENERATED_KEYS
            ? connection.prepareStatement(sql, new String[] {"id"})
            : connection.prepareStatement(sql)) {
      for (int row = 0; row < rowCount; row++) {
        bindRow(insert, row);
        finishRow(insert, row);
      }
      switch (style) {
        case SINGLE_ROWS -> {}
        case MULTI_ROW -> executeSingle(insert);
        case LARGE_BATCH -> client.observe("executeLargeBatch", insert::executeLargeBatch);
        default -> client.observe("executeBatch", insert::executeBatch);
      }
      if (style == Style.GENERATED_KEYS) {
        try (ResultSet keys = insert.getGeneratedKeys()) {
          if (fault == Fault.NONE && keys.next()) {
            long id = keys.getLong(1);
            client.observe("the row of the key", () -> queryKey(table, Long.toString(id)));
          }
        }
      }
      client.observeWarnings(insert);
    }
  }

  private String selectTableName() {
    return switch (random.nextInt(8)) {
      case 0 -> tables.otherSchema + ".items";
      case 1 ->
          tables.isMySqlDialect()
              ? "`items`"
              : tables.database == Database.H2 ? "\"ITEMS\"" : "\"items\"";
      case 2 -> "/* a comment? */ items";
      default -> "items";
    };
  }

  private void bindRow(PreparedStatement insert, int row) throws SQLException {
    int offset = style == Style.MULTI_ROW ? row * (bindings.size() + 2) : 0;
    Fault rowFault = row == faultyRow ? fault : Fault.NONE;
    // Some rows keep the previous row's values.
    List<Binding<?>> bound =
        row > 0 && offset == 0 && random.nextInt(5) == 0 ? List.of() : bindings;
    client.bindRow(
        insert,
        offset,
        bound,
        i -> {
          int edgeCount = bindings.get(i).edgeValues().size();
          return rowFault == Fault.EDGE_VALUE && edgeCount > 0
              ? ~random.nextInt(edgeCount)
              : random.nextInt(100);
        });
    switch (rowFault) {
      case DUPLICATE_KEY -> insert.setLong(offset + 1, selectEarlierKey(client, random));
      case NULL_TIMESTAMP -> insert.setTimestamp(offset + 2, null);
      case MISSING_PARAMETER -> insert.clearParameters();
      case MUTATED_VALUE -> {
        Timestamp timestamp = client.createTimestamp();
        insert.setTimestamp(offset + 2, timestamp);
        timestamp.setNanos(0);
      }
      default -> {}
    }
  }

  /** Returns a key of this client that probably has a row, committed or not. */
  static long selectEarlierKey(Client client, Random random) {
    long round = client.getLastKey() % Client.KEYS_PER_CLIENT / Client.KEYS_PER_ROUND;
    return client.getFirstKey((int) Math.max(0, round - random.nextInt(3))) + 1;
  }

  private void finishRow(PreparedStatement insert, int row) throws SQLException {
    if (style == Style.SINGLE_ROWS) {
      executeSingle(insert);
    } else if (style != Style.MULTI_ROW) {
      insert.addBatch();
    }
    if (style == Style.REUSED_BATCH && row % 4 == 1) {
      if (random.nextBoolean()) {
        insert.clearBatch();
      }
      client.observe("executeBatch", insert::executeBatch);
    }
  }

  private void executeSingle(PreparedStatement insert) {
    switch (random.nextInt(3)) {
      case 0 -> client.observe("executeUpdate", insert::executeUpdate);
      case 1 -> client.observe("executeLargeUpdate", insert::executeLargeUpdate);
      default ->
          client.observe(
              "execute",
              () ->
                  new Object[] {
                    insert.execute(),
                    insert.getResultSet(),
                    insert.getUpdateCount(),
                    insert.getMoreResults(),
                    insert.getUpdateCount()
                  });
    }
  }

  private void insertLiterals() throws SQLException {
    List<String> rows = new ArrayList<>();
    String values =
        select(
            random,
            LITERALS.stream()
                .filter(text -> !(Program.IS_DEFERRED && text.equals(OVERFLOWING_LITERALS)))
                .toList());
    for (int row = 0; row < rowCount; row++) {
      rows.add("(%d, '%s', %s)".formatted(client.allocateKey(), client.createTimestamp(), values));
    }
    if (fault == Fault.DUPLICATE_KEY) {
      Collections.fill(rows, rows.getFirst());
    }
    String prefix = "insert into items (item_key, created_at, c_integer, c_varchar) values ";
    try (Statement statement = connection.createStatement()) {
      if (random.nextInt(4) > 0) {
        client.observe(values, () -> statement.executeUpdate(prefix + String.join(", ", rows)));
      } else {
        for (String row : rows) {
          statement.addBatch(prefix + row);
        }
        client.observe(values, statement::executeBatch);
      }
    }
  }

  /** These columns are inserted only here, as by a mapper that always reads its key. */
  private void insertAndQueryKey() throws SQLException {
    if (tables.database == Database.H2) {
      return; // H2 has no such function.
    }
    try (PreparedStatement insert =
        connection.prepareStatement("insert into items (created_at, item_key) values (?, ?)")) {
      insert.setLong(2, client.allocateKey());
      insert.setTimestamp(1, client.createTimestamp());
      insert.executeUpdate();
      client.observe(
          "the row of the last key",
          () -> queryKey("items", tables.isMySqlDialect() ? "last_insert_id()" : "lastval()"));
    }
  }

  private Object queryKey(String table, String id) throws SQLException {
    return client.executeSql(
        "select item_key from %s where id = %s and item_key between %d and %d"
            .formatted(table, id, client.getFirstKey(0), client.getLastKey()));
  }
}
