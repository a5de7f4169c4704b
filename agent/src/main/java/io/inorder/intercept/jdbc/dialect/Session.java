package io.inorder.intercept.jdbc.dialect;

import org.jspecify.annotations.Nullable;

/**
 * The state of a connection that affects an insert. Connections with equal sessions store the same
 * row for the same statement.
 *
 * @param database the connection's URL without credentials or properties
 * @param schema where unqualified names are looked up first
 * @param settings the user, the driver's properties and the server's variables; never logged
 * @param obstacle why inserts must execute on their own connection, or null if they may be merged
 * @param rewritesBatches whether the driver sends a batch as multi-row statements
 */
public record Session(
    String database,
    String schema,
    String settings,
    @Nullable String obstacle,
    boolean rewritesBatches) {
  @Override
  public String toString() {
    return database;
  }
}
