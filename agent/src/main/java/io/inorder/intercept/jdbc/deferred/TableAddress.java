package io.inorder.intercept.jdbc.deferred;

import io.inorder.delivery.StreamKey;
import io.inorder.delivery.deferred.journal.SerializedValues;
import io.inorder.intercept.jdbc.dialect.Dialect;
import io.inorder.intercept.jdbc.sql.Insert;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import io.inorder.intercept.jdbc.sql.TableName;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where the rows of a stream belong.
 *
 * @param sessionSchema the default schema of the connection that inserted them
 * @param tableSchema the table's schema, as the catalog names it
 * @param tableSql the table's unqualified name, as the application spelled it
 * @param timeZone the JVM's, in which drivers convert a value that has none
 */
record TableAddress(
    Login login, String sessionSchema, String tableSchema, String tableSql, String timeZone) {
  SerializedValues encode() {
    ByteSink out = new ByteSink(256);
    out.putByte(RowCodec.VERSION);
    List.of(
            login.database(),
            login.endpoint(),
            login.user(),
            sessionSchema,
            tableSchema,
            tableSql,
            timeZone)
        .forEach(out::putText);
    return new SerializedValues(out.toArray());
  }

  static TableAddress decode(SerializedValues context) {
    ByteBuffer in = ByteBuffer.wrap(context.bytes());
    RowCodec.checkVersion(in);
    Supplier<String> field = () -> ByteSink.getText(in);
    return new TableAddress(
        new Login(field.get(), field.get(), field.get()),
        field.get(),
        field.get(),
        field.get(),
        field.get());
  }

  /** The key's values are a digest, since they prefix each remembered id. */
  StreamKey createStreamKey() {
    UUID digest = UUID.nameUUIDFromBytes(encode().bytes());
    byte[] values =
        ByteBuffer.allocate(Long.BYTES)
            .putLong(digest.getLeastSignificantBits() ^ digest.getMostSignificantBits())
            .array();
    return new StreamKey(
        tableSchema + "." + tableSql + " in " + login.database(), 0, new SerializedValues(values));
  }

  /**
   * Qualifies {@code nameSql} with the table's schema, unless it has one. Returns null if it is no
   * name.
   */
  @Nullable TableName resolveName(Dialect dialect, String nameSql) {
    TableName name = parseName(nameSql);
    return name == null || name.schema() != null
        ? name
        : parseName(dialect.quoteName(tableSchema).sql() + "." + nameSql);
  }

  private static @Nullable TableName parseName(String sql) {
    Insert insert = ParsedSql.parse("INSERT INTO " + sql + " VALUES (1)").insert();
    return insert != null && insert.table().sql().equals(sql) ? insert.table() : null;
  }
}
