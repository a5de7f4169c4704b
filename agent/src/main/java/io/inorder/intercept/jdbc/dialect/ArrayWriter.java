package io.inorder.intercept.jdbc.dialect;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;

import java.lang.reflect.Constructor;
import java.nio.ByteBuffer;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Binds the rows of {@link CopyEncoder} as one binary array for each column, whose elements have
 * the format of {@code COPY} fields. The server needs more time for a row than with {@code COPY},
 * but only one round trip.
 */
final class ArrayWriter {
  private static final DriverMethod GET_QUERY_MODE = new DriverMethod("getPreferQueryMode");

  /** The dimension count, null flag, element type, length and lower bound. */
  private static final int HEADER_BYTES = 5 * Integer.BYTES;

  /** The OIDs of a built-in type and of its array type. */
  private record Oids(int element, int array) {}

  private static final Map<String, Oids> OIDS_BY_TYPE_NAME =
      Map.ofEntries(
          entry("bool", new Oids(16, 1000)),
          entry("bytea", new Oids(17, 1001)),
          entry("int8", new Oids(20, 1016)),
          entry("int2", new Oids(21, 1005)),
          entry("int4", new Oids(23, 1007)),
          entry("text", new Oids(25, 1009)),
          entry("json", new Oids(114, 199)),
          entry("float4", new Oids(700, 1021)),
          entry("float8", new Oids(701, 1022)),
          entry("bpchar", new Oids(1042, 1014)),
          entry("varchar", new Oids(1043, 1015)),
          entry("date", new Oids(1082, 1182)),
          entry("timestamp", new Oids(1114, 1115)),
          entry("timestamptz", new Oids(1184, 1185)),
          entry("numeric", new Oids(1700, 1231)),
          entry("uuid", new Oids(2950, 2951)),
          entry("jsonb", new Oids(3802, 3807)));

  private static final ClassValue<Constructor<?>> ARRAY_CONSTRUCTORS =
      DriverMethod.findConstructors(
          "org.postgresql.jdbc.PgArray", "BaseConnection", "int", "byte[]");

  private ArrayWriter() {}

  /** The simple query protocol has no binary parameters, and an enum has no fixed OID. */
  static boolean canWrite(Connection connection, Shape shape) throws SQLException {
    for (Column column : shape.columns()) {
      if (column.type() == ColumnType.ENUM || !OIDS_BY_TYPE_NAME.containsKey(column.typeName())) {
        return false;
      }
    }
    return !GET_QUERY_MODE.call(connection).toString().equals("SIMPLE");
  }

  /** Returns an insert without a {@code FROM} clause, with one parameter for each column. */
  static String createInsertSql(Shape shape) {
    return "INSERT INTO "
        + shape.target()
        + " SELECT unnest(?)"
        + ", unnest(?)".repeat(shape.columns().size() - 1);
  }

  static void bindColumns(
      Connection connection, PreparedStatement statement, Shape shape, List<byte[]> rows)
      throws SQLException {
    // A row starts with its field count.
    int[] offsets = new int[rows.size()];
    Arrays.fill(offsets, Short.BYTES);
    int index = 1;
    for (Column column : shape.columns()) {
      Oids oids = requireNonNull(OIDS_BY_TYPE_NAME.get(column.typeName()));
      try {
        statement.setArray(
            index++,
            (Array)
                ARRAY_CONSTRUCTORS
                    .get(connection.getClass())
                    .newInstance(connection, oids.array, takeFields(rows, offsets, oids.element)));
      } catch (ReflectiveOperationException e) {
        throw new SQLException(e);
      }
    }
  }

  /** Returns an array of each row's field at its offset, and moves {@code offsets} past them. */
  private static byte[] takeFields(List<byte[]> rows, int[] offsets, int elementOid) {
    int byteCount = HEADER_BYTES;
    for (int i = 0; i < offsets.length; i++) {
      byteCount += getFieldSize(rows.get(i), offsets[i]);
    }
    byte[] array = new byte[byteCount];
    ByteBuffer out =
        ByteBuffer.wrap(array)
            .putInt(1)
            .putInt(1)
            .putInt(elementOid)
            .putInt(offsets.length)
            .putInt(1);
    for (int i = 0; i < offsets.length; i++) {
      int size = getFieldSize(rows.get(i), offsets[i]);
      out.put(rows.get(i), offsets[i], size);
      offsets[i] += size;
    }
    return array;
  }

  /** A null has the length -1 and no content. */
  private static int getFieldSize(byte[] row, int offset) {
    return Integer.BYTES + Math.max(0, ByteBuffer.wrap(row).getInt(offset));
  }
}
