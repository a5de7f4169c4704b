package io.inorder.intercept.jdbc.sql;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * One item of a {@code VALUES} row.
 *
 * @param parameterIndex the zero-based index, within its row, of the item's first parameter, or -1
 * @param literal a String, BigDecimal or Boolean; null for {@code NULL} and for other kinds
 * @param castType the lower-case name of the type that the item is cast to, if any
 */
public record Expression(
    Kind kind,
    String sql,
    int parameterIndex,
    @Nullable Serializable literal,
    @Nullable String castType)
    implements Serializable {
  /** Every kind but {@code OTHER} has the same value on any connection of equal session state. */
  public enum Kind {
    PARAMETER,
    LITERAL,
    CURRENT_TIME,
    DEFAULT,
    OTHER
  }
}
