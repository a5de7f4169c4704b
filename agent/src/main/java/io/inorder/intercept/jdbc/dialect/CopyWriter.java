package io.inorder.intercept.jdbc.dialect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Sends encoded rows through pgjdbc's {@code COPY} API. */
final class CopyWriter {
  // Not getCopyAPI: the construction of its result is how the application's own use is detected.
  private static final DriverMethod GET_EXECUTOR = new DriverMethod("getQueryExecutor");
  private static final DriverMethod START_COPY =
      new DriverMethod("startCopy", String.class, boolean.class);
  private static final DriverMethod WRITE =
      new DriverMethod("writeToCopy", byte[].class, int.class, int.class);
  private static final DriverMethod END = new DriverMethod("endCopy");
  private static final DriverMethod IS_ACTIVE = new DriverMethod("isActive");
  private static final DriverMethod CANCEL = new DriverMethod("cancelCopy");

  /** The signature, the flags and the length of the header extension. */
  private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  private static final byte[] TRAILER = {-1, -1};
  private static final int BUFFER_BYTES = 16 * 1024;

  private final Object copy;
  private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);

  private CopyWriter(Object copy) {
    this.copy = copy;
  }

  static void copyRows(Connection connection, Shape shape, List<byte[]> rows) throws SQLException {
    String sql = "COPY " + shape.target() + " FROM STDIN (FORMAT binary)";
    Object copy = START_COPY.call(GET_EXECUTOR.call(connection), sql, connection.getAutoCommit());
    try {
      CopyWriter writer = new CopyWriter(copy);
      writer.writeBytes(HEADER);
      for (byte[] row : rows) {
        writer.writeBytes(row);
      }
      writer.writeBytes(TRAILER);
      writer.flushBuffer();
      long count = (Long) END.call(copy);
      if (count != rows.size()) {
        throw new SQLException("COPY of " + rows.size() + " rows had the count " + count);
      }
    } catch (SQLException | RuntimeException | Error failure) {
      try {
        // An active copy blocks every later statement on the connection.
        if ((Boolean) IS_ACTIVE.call(copy)) {
          CANCEL.callNullable(copy);
        }
      } catch (SQLException cancelFailure) {
        failure.addSuppressed(cancelFailure);
        connection.close();
      }
      throw failure;
    }
  }

  private void writeBytes(byte[] bytes) throws SQLException {
    if (bytes.length > buffer.remaining()) {
      flushBuffer();
    }
    if (bytes.length > buffer.remaining()) {
      WRITE.callNullable(copy, bytes, 0, bytes.length);
    } else {
      buffer.put(bytes);
    }
  }

  private void flushBuffer() throws SQLException {
    WRITE.callNullable(copy, buffer.array(), 0, buffer.position());
    buffer.clear();
  }
}
