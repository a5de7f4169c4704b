package io.inorder.intercept.jdbc.deferred;

import io.inorder.delivery.deferred.buffer.WriteFailure;
import java.sql.SQLException;
import java.util.Set;
import java.util.regex.Pattern;

/** Tells an unavailable database from a rejected row. */
final class SqlFailures {
  /**
   * SQLSTATE prefixes: connections, read-only servers, authorization, deadlocks, resources, locks,
   * shutdowns and timeouts.
   */
  private static final Pattern UNAVAILABLE_STATES =
      Pattern.compile("(08|25|28|3D|40|53|55|57|58|70|HYT00).*");

  /** SQLSTATE prefixes: values, constraints, types, missing columns, limits and triggers. */
  private static final Pattern REJECTED_STATES =
      Pattern.compile("(22|23|27|428|42703|42S22|44|45|54|P0).*");

  /** MySQL: a full disk, a read-only server. H2: a closed, missing or locked database. */
  private static final Set<Integer> UNAVAILABLE_CODES =
      Set.of(1021, 1114, 1290, 1836, 90007, 90020, 90028, 90067, 90098, 90121, 90135, 90149);

  /** MySQL: a truncated, missing or incorrect value, or a violated check. */
  private static final Set<Integer> REJECTED_CODES = Set.of(1265, 1364, 1366, 1526, 3819);

  /** SQLSTATEs of a missing schema, table or privilege. */
  private static final Pattern INACCESSIBLE_STATES =
      Pattern.compile("3F000|42P01|42501|42S0[24]|42000|90079|90096");

  private SqlFailures() {}

  /** Whether the database is available, but would reject any row of the table. */
  static boolean isTableInaccessible(SQLException failure) {
    return INACCESSIBLE_STATES.matcher(String.valueOf(failure.getSQLState())).matches();
  }

  static WriteFailure.Kind classify(SQLException failure) {
    String state = String.valueOf(failure.getSQLState());
    if (failure instanceof ConnectionPool.ConnectException
        || UNAVAILABLE_STATES.matcher(state).matches()
        || UNAVAILABLE_CODES.contains(failure.getErrorCode())) {
      return WriteFailure.Kind.UNAVAILABLE;
    }
    return REJECTED_STATES.matcher(state).matches()
            || REJECTED_CODES.contains(failure.getErrorCode())
        ? WriteFailure.Kind.REJECTED
        : WriteFailure.Kind.UNKNOWN;
  }

  /** Omits the message, which may contain row data. */
  static String describe(SQLException failure) {
    return "SQLSTATE "
        + failure.getSQLState()
        + (failure.getErrorCode() == 0 ? "" : ", error " + failure.getErrorCode());
  }
}
