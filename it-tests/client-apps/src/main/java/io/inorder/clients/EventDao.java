package io.inorder.clients;

import java.util.List;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcConnectionPool;
import org.springframework.jdbc.core.JdbcTemplate;

/** Accesses the table {@code events} of an in-memory database that all instances share. */
public final class EventDao {
  static final String CREATE_TABLE_SQL =
      """
      CREATE TABLE IF NOT EXISTS events (
        arrival BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        id BIGINT NOT NULL,
        created_at BIGINT NOT NULL)
      """;
  static final String SELECT_SQL = "SELECT id, created_at FROM events ORDER BY arrival";

  private static final String INSERT_SQL = "INSERT INTO events (id, created_at) VALUES (?, ?)";

  private final DataSource pool =
      JdbcConnectionPool.create("jdbc:h2:mem:events;DB_CLOSE_DELAY=-1", "", "");
  private final JdbcTemplate jdbc = new JdbcTemplate(pool);

  EventDao() {
    jdbc.execute(CREATE_TABLE_SQL);
  }

  public void insert(Event event) {
    jdbc.update(INSERT_SQL, event.id(), event.createdAt());
  }

  public void insertAll(List<Event> events) {
    jdbc.batchUpdate(
        INSERT_SQL,
        events.stream().map(event -> new Object[] {event.id(), event.createdAt()}).toList());
  }

  /** Returns the rows in insertion order. */
  List<Event> findAll() {
    return jdbc.query(SELECT_SQL, (row, _) -> new Event(row.getLong(1), row.getLong(2)));
  }

  DataSource getDataSource() {
    return pool;
  }
}
