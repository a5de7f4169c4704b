package io.inorder.instrument;

/** Receives a probed thread's events, on that thread. A listener's own calls raise no events. */
public interface ProbeListener {
  /**
   * Application code is reading {@code variable}, a {@code ThreadLocal} or a {@code ScopedValue}.
   */
  void onContextRead(Object variable);

  /** An {@code execute*} method was entered, of a pool's wrapper or of the driver's statement. */
  void onStatementExecute(Object statement);

  /** {@code addBatch} was entered, of a pool's wrapper or of the driver's statement. */
  void onAddBatch();

  /** {@code commit} was entered, of a pool's wrapper or of the driver's connection. */
  void onCommit(Object connection);

  /** {@code task} was submitted to an executor, or is a thread that was started. */
  void onTaskSubmit(Object task);

  /** The thread is about to park. */
  default void onPark() {}
}
