package io.inorder.intercept.jdbc.dialect;

import java.sql.Types;
import java.util.Locale;

/** The column types whose valid values are known. */
enum ColumnType {
  INTEGER,
  DECIMAL,
  FLOAT,
  DOUBLE,
  BOOLEAN,
  TEXT,
  ENUM,
  BYTES,
  UUID,
  JSON,
  DATE,
  TIME,
  TIMESTAMP,
  TIMESTAMP_WITH_TIME_ZONE,
  OTHER;

  /** Returns the type of a catalog's or a cast's type name. */
  static ColumnType forName(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "tinyint", "smallint", "int2", "mediumint", "int", "integer", "int4", "bigint", "int8" ->
          INTEGER;
      case "numeric", "decimal" -> DECIMAL;
      case "real", "float4", "float" -> FLOAT;
      case "double", "double precision", "float8" -> DOUBLE;
      case "bool", "boolean", "bit" -> BOOLEAN;
      case "text",
          "tinytext",
          "mediumtext",
          "longtext",
          "varchar",
          "char",
          "bpchar",
          "character",
          "character varying",
          "character large object" ->
          TEXT;
      case "enum" -> ENUM;
      case "bytea",
          "binary",
          "varbinary",
          "binary varying",
          "binary large object",
          "tinyblob",
          "blob",
          "mediumblob",
          "longblob" ->
          BYTES;
      case "uuid" -> UUID;
      case "json", "jsonb" -> JSON;
      case "date" -> DATE;
      case "time" -> TIME;
      case "timestamp", "datetime", "timestamp without time zone" -> TIMESTAMP;
      case "timestamptz", "timestamp with time zone" -> TIMESTAMP_WITH_TIME_ZONE;
      default -> OTHER;
    };
  }

  boolean isNumeric() {
    return this == INTEGER || this == DECIMAL || this == FLOAT || this == DOUBLE;
  }

  boolean isTimestamp() {
    return this == TIMESTAMP || this == TIMESTAMP_WITH_TIME_ZONE;
  }

  /** Whether a strictly typed database assigns a null of {@code sqlType} to this type. */
  boolean acceptsNullOfType(int sqlType) {
    return switch (sqlType) {
      case Types.NULL,
          Types.OTHER,
          Types.ARRAY,
          Types.TIME,
          Types.TIMESTAMP,
          Types.TIMESTAMP_WITH_TIMEZONE ->
          true;
      case Types.TINYINT,
          Types.SMALLINT,
          Types.INTEGER,
          Types.BIGINT,
          Types.REAL,
          Types.FLOAT,
          Types.DOUBLE,
          Types.DECIMAL,
          Types.NUMERIC ->
          isNumeric();
      case Types.CHAR, Types.VARCHAR, Types.LONGVARCHAR -> this == TEXT;
      case Types.BOOLEAN, Types.BIT -> this == BOOLEAN;
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY -> this == BYTES;
      case Types.DATE -> this == DATE || isTimestamp();
      default -> false;
    };
  }
}
