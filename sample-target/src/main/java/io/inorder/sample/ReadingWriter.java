package io.inorder.sample;

import java.sql.SQLException;
import java.util.List;

/** Stores batches of readings. Implementations must be thread-safe. */
public interface ReadingWriter extends AutoCloseable {

  /** Stores {@code batch} atomically. */
  void write(List<Reading> batch) throws SQLException;

  /** Returns after all accepted readings are stored. */
  @Override
  void close() throws SQLException;
}
