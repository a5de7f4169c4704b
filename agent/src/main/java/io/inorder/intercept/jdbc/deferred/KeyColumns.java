package io.inorder.intercept.jdbc.deferred;

import io.inorder.intercept.jdbc.dialect.Row;
import io.inorder.intercept.jdbc.dialect.Shape;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the columns that {@code key} and {@code id} name. */
public interface KeyColumns {
  /** Returns each row's lane, or null if there is one lane. */
  int @Nullable [] readLanes(Shape shape, List<Row> rows);

  /** Returns the index of the id in a row, or -1 if it has none. */
  int findIdColumn(Shape shape);
}
