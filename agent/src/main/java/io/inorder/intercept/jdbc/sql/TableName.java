package io.inorder.intercept.jdbc.sql;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A table as a statement names it.
 *
 * @param sql the qualified name as the application wrote it
 */
public record TableName(@Nullable Identifier schema, Identifier table, String sql)
    implements Serializable {}
