package io.inorder.it.jdbc.differential;

import io.inorder.it.support.Database;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;

/** The {@link DifferentialSuite} under synchronous delivery. */
@Order(1)
class DifferentialIT {
  private static final String WINDOW = "window = 50ms";

  @Nested
  class OnH2 extends DifferentialSuite {
    OnH2() {
      super(Database.H2, WINDOW);
    }
  }

  @Nested
  @Tag("postgres")
  class OnPostgres extends DifferentialSuite {
    OnPostgres() {
      super(Database.POSTGRES, WINDOW);
    }
  }

  @Nested
  @Tag("mysql")
  class OnMySql extends DifferentialSuite {
    OnMySql() {
      super(Database.MYSQL, WINDOW);
    }
  }

  @Nested
  @Tag("mariadb")
  class OnMariaDb extends DifferentialSuite {
    OnMariaDb() {
      super(Database.MARIADB, WINDOW);
    }
  }
}
