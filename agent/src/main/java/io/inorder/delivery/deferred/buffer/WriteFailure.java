package io.inorder.delivery.deferred.buffer;

import java.sql.SQLException;
import java.util.Set;

/**
 * A write that did not store all of its records.
 *
 * @param cause names only types and codes, because an exception message may contain record data
 * @param retryable false if the write returned normally and may have stored some records
 * @param duplicateKey whether a unique key rejected a record
 */
public record WriteFailure(String cause, boolean retryable, Kind kind, boolean duplicateKey) {
  /** The vendor codes of MySQL, Oracle and SQL Server, which have no SQL state for it. */
  private static final Set<Integer> DUPLICATE_KEY_CODES = Set.of(1062, 1, 2601, 2627);

  private static final int MAX_CAUSE_DEPTH = 8;

  /** What a sink knows about the failure of an atomic write. */
  public enum Kind {
    /** Either of the others. {@link RetryQueue} finds out which. */
    UNKNOWN,

    /** The store accepts no record now, so the batch is repeated whole. */
    UNAVAILABLE,

    /** The store rejects a record of the batch, so the batch is bisected without delay. */
    REJECTED
  }

  public WriteFailure(String cause, boolean retryable, Kind kind) {
    this(cause, retryable, kind, false);
  }

  public WriteFailure(String cause, boolean retryable) {
    this(cause, retryable, Kind.UNKNOWN);
  }

  public static WriteFailure of(Throwable thrown) {
    var cause = new StringBuilder("the writer threw ");
    Throwable next = thrown;
    boolean duplicateKey = false;
    for (int depth = 0; next != null && depth < MAX_CAUSE_DEPTH; depth++, next = next.getCause()) {
      cause.append(depth == 0 ? "" : ", caused by ").append(next.getClass().getName());
      if (next instanceof SQLException sql && sql.getSQLState() != null) {
        cause.append(" (SQL state ").append(sql.getSQLState()).append(')');
        duplicateKey |=
            sql.getSQLState().equals("23505")
                || (sql.getSQLState().equals("23000")
                    && DUPLICATE_KEY_CODES.contains(sql.getErrorCode()));
      }
    }
    return new WriteFailure(cause.toString(), true, Kind.UNKNOWN, duplicateKey);
  }
}
