package io.inorder.intercept.jdbc.sql;

import java.io.Serializable;

/**
 * A name in SQL text.
 *
 * @param name without quotes
 * @param sql as the application wrote it
 */
public record Identifier(String name, String sql) implements Serializable {
  public boolean isQuoted() {
    return name.length() != sql.length();
  }
}
