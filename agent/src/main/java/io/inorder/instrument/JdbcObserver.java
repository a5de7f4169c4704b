package io.inorder.instrument;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Is notified of JDBC calls. It cannot change them, and what it throws is suppressed. */
public interface JdbcObserver {
  /** Returns true if calls to the methods of {@code className} are of no interest. */
  boolean ignoresClass(String className);

  /** Receives the setters that accept a timestamp, a number or text, and {@code setNull}. */
  JdbcHooks.SetterListener<?> getSetterListener();

  /** {@code args} are those of {@code prepareStatement}. */
  void onPrepared(Object statement, Object[] args);

  void onAddBatch(Object statement, Object[] args);

  void onClearBatch(Object statement);

  void onClose(Object statement);

  /** Returns a callback for the end of the call, which receives the exception or null. */
  @Nullable Consumer<@Nullable Throwable> onExecute(
      Object statement, Object[] args, boolean isBatch);

  /**
   * Precedes {@code commit} and {@code setAutoCommit}. Returns a callback like {@link #onExecute}.
   */
  @Nullable Consumer<@Nullable Throwable> onCommit(Object connection, Object[] args);

  void onRollback(Object connection);

  /** Follows {@code setSchema} and {@code setCatalog}. */
  void onSchemaChange(Object connection, @Nullable Object name);
}
