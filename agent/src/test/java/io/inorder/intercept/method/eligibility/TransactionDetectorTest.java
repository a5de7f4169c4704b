package io.inorder.intercept.method.eligibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class TransactionDetectorTest {
  private final TransactionDetector detector = new TransactionDetector(getClass().getClassLoader());

  @Test
  void reportsNoTransactionAfterAllConnectionsAreClosed() throws SQLException {
    Connection first = beginTransaction();
    Connection second = beginTransaction();

    first.close();
    assertThat(detector.check()).isNotNull();
    second.close();
    assertThat(detector.check()).isNull();
  }

  @Test
  void findsAReplacedConnectionThroughTheFieldsThatHeldTheFirst() throws Exception {
    var dao = new Dao();
    Connection first = dao.client.connection;
    detector.watch(first, /* autoCommit= */ true);
    detector.watchResources(
        dao, ResourceFinder.findResources(dao, Dao.class.getDeclaredMethod("write")));

    dao.client = new Client();
    dao.unrelated = DriverManager.getConnection("jdbc:h2:mem:");
    detector.updateConnections(dao);

    assertThat(detector.getConnections()).containsExactlyInAnyOrder(first, dao.client.connection);
  }

  static final class Dao {
    Client client = new Client();
    Connection unrelated;

    Dao() throws SQLException {}

    void write() {}
  }

  static final class Client {
    final Connection connection = DriverManager.getConnection("jdbc:h2:mem:");

    Client() throws SQLException {}
  }

  private Connection beginTransaction() throws SQLException {
    Connection connection = DriverManager.getConnection("jdbc:h2:mem:");
    detector.watch(connection, /* autoCommit= */ true);
    detector.onAutoCommitChange(connection, /* autoCommit= */ false);
    connection.setAutoCommit(false);
    return connection;
  }
}
