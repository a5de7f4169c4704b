package io.inorder.intercept.jdbc.sql;

import java.io.Serializable;
import java.util.List;

/**
 * One row of a {@code VALUES} clause.
 *
 * @param sql the row's text, with its parentheses
 */
public record RowTemplate(String sql, List<Expression> expressions, int parameterCount)
    implements Serializable {}
