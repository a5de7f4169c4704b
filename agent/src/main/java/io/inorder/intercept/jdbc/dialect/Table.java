package io.inorder.intercept.jdbc.dialect;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as one session resolves its name.
 *
 * @param obstacle why inserts must execute on their own connection, or null if they may be merged
 * @param hasUncheckedConstraints whether it has a constraint that only the database can evaluate
 * @param version changes with the definition; empty if the dialect does not need it
 * @param uniqueKeys the column names of each unique index
 */
public record Table(
    String schema,
    @Nullable String obstacle,
    boolean hasUncheckedConstraints,
    String version,
    List<Column> columns,
    List<List<String>> uniqueKeys)
    implements Serializable {

  /** Returns a table of which only the schema is known. */
  public static Table createUnknown(String schema, String obstacle) {
    return new Table(schema, obstacle, true, "", List.of(), List.of());
  }

  public boolean hasSequence() {
    return columns.stream().anyMatch(column -> column.defaultKind().isSequence());
  }
}
