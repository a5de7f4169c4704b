package io.inorder.tools.scan;

import java.util.List;
import java.util.Optional;

/**
 * Log4j2's JDBC appender inserts under a lock, so callers can take turns only at the method that
 * acquires it.
 */
public final class Log4jAppender {
  private static final String PACKAGE_PREFIX = "org.apache.logging.log4j.core.appender.db.";

  public static final String WRITER = PACKAGE_PREFIX + "AbstractDatabaseAppender#append";
  public static final String TIMESTAMP = "timeMillis";

  private Log4jAppender() {}

  /** Whether an instance of {@code className} is the appender's lock. */
  public static boolean isLockClass(String className) {
    return className.startsWith(PACKAGE_PREFIX);
  }

  static WriterCandidate createCandidate(int score) {
    return new WriterCandidate(
        WRITER,
        "org.apache.logging.log4j.core.LogEvent",
        Optional.empty(),
        List.of(TIMESTAMP),
        List.of(),
        /* takesBatch= */ false,
        /* reachesStore= */ true,
        score,
        List.of("is Log4j2's JDBC appender, which inserts under a lock"),
        Optional.empty());
  }
}
