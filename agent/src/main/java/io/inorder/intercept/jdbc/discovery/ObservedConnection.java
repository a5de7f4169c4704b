package io.inorder.intercept.jdbc.discovery;

import io.inorder.intercept.jdbc.dialect.Dialects;
import io.inorder.metrics.ObservedInsert.Obstacle;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The open transaction of one connection. Calls only accessors that drivers answer locally. */
final class ObservedConnection {
  /** Credentials, whose hash must not be stored, and the properties that do not select a table. */
  private static final Pattern IRRELEVANT_URL_PARTS =
      Pattern.compile("[^/:]*[/:][^/:@]*@|[?&;](?!(?i:databaseName|currentSchema)=)[^&;]*");

  private @Nullable ObservedTransaction transaction;
  private boolean hasOtherStatement;
  private int schemaHash;
  private @Nullable Integer urlHash;
  private boolean hasSupportedDriver;

  void setSchema(@Nullable Object name) {
    schemaHash = Objects.hashCode(name);
  }

  /** Records a statement that is not a sampled insert. */
  void addOtherStatement() {
    hasOtherStatement = true;
    if (transaction != null) {
      transaction.addObstacle(Obstacle.OTHER_STATEMENTS);
    }
  }

  /** Returns the transaction of an insert into {@code table}. */
  ObservedTransaction addInsert(Connection connection, TableSampler table) throws SQLException {
    if (urlHash == null) {
      urlHash =
          IRRELEVANT_URL_PARTS
              .matcher(String.valueOf(connection.getMetaData().getURL()))
              .replaceAll("")
              .hashCode();
      hasSupportedDriver =
          !Dialects.forConnectionClass(connection.getClass()).equals(Dialects.UNKNOWN);
    }
    boolean autoCommit = connection.getAutoCommit();
    ObservedTransaction current = autoCommit ? null : transaction;
    if (current == null) {
      current = new ObservedTransaction(table, 31 * urlHash + schemaHash);
      transaction = autoCommit ? null : current;
    }
    if (!hasSupportedDriver) {
      current.addObstacle(Obstacle.UNSUPPORTED_DRIVER);
    } else if (!autoCommit && (hasOtherStatement || !current.table.equals(table))) {
      current.addObstacle(Obstacle.OTHER_STATEMENTS);
    }
    return current;
  }

  /** Returns the transaction that ends, if it has a sampled insert. */
  @Nullable ObservedTransaction endTransaction() {
    ObservedTransaction ended = transaction;
    transaction = null;
    hasOtherStatement = false;
    return ended;
  }
}
