package io.inorder.it.jdbc.differential;

import io.inorder.it.support.Database;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/**
 * The {@link DifferentialSuite} under deferred delivery, without rows that the database rejects.
 */
class DeferredDifferentialIT {
  private static final String[] SETTINGS = {
    DifferentialSuite.DEFERRED, "window = 10ms", "flush-interval = 0ms", "late-interval = 10ms"
  };

  @Nested
  @Tag("long")
  class OnH2 extends DifferentialSuite {
    OnH2() {
      super(Database.H2, SETTINGS);
    }
  }

  @Nested
  @Tag("postgres")
  class OnPostgres extends DifferentialSuite {
    OnPostgres() {
      super(Database.POSTGRES, SETTINGS);
    }
  }

  @Nested
  @Tag("mysql")
  @Tag("long")
  class OnMySql extends DifferentialSuite {
    OnMySql() {
      super(Database.MYSQL, SETTINGS);
    }
  }

  @Nested
  @Tag("mariadb")
  @Tag("long")
  class OnMariaDb extends DifferentialSuite {
    OnMariaDb() {
      super(Database.MARIADB, SETTINGS);
    }
  }
}
