package io.inorder.it.jdbc.differential;

import io.inorder.it.support.Database;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The nullable columns of the table, with their types in H2, PostgreSQL and MySQL or MariaDB. */
enum ValueColumn {
  BOOLEAN("boolean"),
  SMALLINT("smallint"),
  INTEGER("integer default 7"),
  BIGINT("bigint"),
  UNSIGNED(null, null, "int unsigned"),
  REAL("real", "real", "float"),
  DOUBLE("double precision"),
  DECIMAL("numeric(14, 4)"),
  NUMERIC("decfloat", "numeric", "decimal(65, 30)"),
  CHAR("char(6)"),
  VARCHAR("varchar(40) default 'none'"),
  TEXT("clob", "text", "text"),
  ENUM("enum('new', 'paid')", "item_state", "enum('new', 'paid')"),
  BYTES("varbinary(300)", "bytea", "varbinary(300)"),
  DATE("date"),
  TIME("time(6)"),
  SECONDS("timestamp(0)", "timestamp(0)", "datetime"),
  TIMESTAMP("timestamp(9)", "timestamp", "datetime(6)"),
  ZONED("timestamp(9) with time zone", "timestamptz", "timestamp(6) null"),
  UUID("uuid", "uuid", "char(36)"),
  JSON("json"),
  JSONB(null, "jsonb", null),
  INTEGERS("integer array", "integer[]", null),
  TEXTS("varchar array", "text[]", null);

  private final String h2Type;
  private final String postgresType;
  private final String mySqlType;

  ValueColumn(String type) {
    this(type, type, type);
  }

  ValueColumn(String h2Type, String postgresType, String mySqlType) {
    this.h2Type = h2Type;
    this.postgresType = postgresType;
    this.mySqlType = mySqlType;
  }

  static List<ValueColumn> listColumns(Database database) {
    return Stream.of(values()).filter(column -> column.getType(database) != null).toList();
  }

  String getName() {
    return "c_" + name().toLowerCase(Locale.ROOT);
  }

  /** Returns null if {@code database} has no such type. */
  String getType(Database database) {
    return switch (database) {
      case H2 -> h2Type;
      case POSTGRES -> postgresType;
      case MYSQL -> mySqlType;
      // MariaDB's JSON is text with a check constraint, which would keep transactions from merging.
      case MARIADB -> this == JSON ? "longtext" : mySqlType;
    };
  }
}
