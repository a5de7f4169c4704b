package io.inorder.intercept.jdbc.dialect;

import io.inorder.delivery.Invocation;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@link Statement#cancel} end an execution that has not reached the driver, which would
 * ignore the request. The agent's waits poll {@link #isRequested}.
 */
public final class Cancellation {
  private static final ScopedValue<Cancellation> CURRENT = ScopedValue.newInstance();

  private final Thread thread = Thread.currentThread();
  private final Dialect dialect;
  private final Connection connection;
  private final @Nullable Statement batch;
  private volatile boolean requested;

  /** {@code batch} is the statement if its batch is executed. */
  public Cancellation(Dialect dialect, Connection connection, @Nullable Statement batch) {
    this.dialect = dialect;
    this.connection = connection;
    this.batch = batch;
  }

  /** Runs the execution, on the thread that created this object. */
  public @Nullable Object runExecution(Invocation execution) throws Throwable {
    return ScopedValue.where(CURRENT, this).call(execution::invoke);
  }

  /** Callable from any thread. */
  public void request() {
    requested = true;
    LockSupport.unpark(thread);
  }

  /** Whether the current thread's execution is cancelled. */
  public static boolean isRequested() {
    return CURRENT.isBound() && CURRENT.get().requested;
  }

  /** Fails the current thread's execution as the driver would, if it is cancelled. */
  public static void throwIfRequested() throws SQLException {
    if (!isRequested()) {
      return;
    }
    Cancellation current = CURRENT.get();
    SQLException failure = current.dialect.cancelExecution(current.connection);
    if (current.batch == null) {
      throw failure;
    }
    current.batch.clearBatch();
    throw Dialect.createBatchFailure(failure, 0);
  }
}
