package io.inorder.intercept.jdbc.dialect;

import org.jspecify.annotations.Nullable;

/**
 * A row that is ready for {@link Dialect#writeRows}.
 *
 * @param encoded the row in the dialect's bulk format, or null if it must be bound
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are compared by identity only.
public record PreparedRow(Shape shape, Row row, byte @Nullable [] encoded) {}
