package io.inorder.intercept.jdbc;

import org.jspecify.annotations.Nullable;

/** The intercepted calls that one thread is inside. */
final class ThreadState {
  private static final ThreadLocal<ThreadState> CURRENT = ThreadLocal.withInitial(ThreadState::new);

  /** The connection whose method, or whose statement's, is running. Nested calls are its own. */
  @Nullable ConnectionState connection;

  /** The receiver of that method. */
  @Nullable Object receiver;

  @Nullable WriterScope writer;

  static ThreadState getCurrent() {
    return CURRENT.get();
  }
}
