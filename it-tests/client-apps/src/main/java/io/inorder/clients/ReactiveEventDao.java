package io.inorder.clients;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.Readable;
import io.r2dbc.spi.Result;
import java.util.List;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Accesses the table {@code events} through R2DBC. Nothing executes before subscription. */
public final class ReactiveEventDao {
  private final ConnectionFactory pool;

  ReactiveEventDao(ConnectionFactory pool) {
    this.pool = pool;
  }

  /** Emits the number of inserted rows. */
  public Mono<Long> insertAll(List<Event> events) {
    return executeSql(createInsertSql(events), Result::getRowsUpdated).single();
  }

  /** Emits the inserted rows in the order of {@code events}. */
  public Flux<Event> insertReturning(List<Event> events) {
    return queryEvents(createInsertSql(events) + " RETURNING id, created_at");
  }

  Mono<Void> recreateTable() {
    return executeSql(
            "DROP TABLE IF EXISTS events; " + EventDao.CREATE_TABLE_SQL, Result::getRowsUpdated)
        .then();
  }

  Flux<Event> findAll() {
    return queryEvents(EventDao.SELECT_SQL);
  }

  private Flux<Event> queryEvents(String sql) {
    return executeSql(sql, result -> result.map(ReactiveEventDao::readEvent));
  }

  private <T> Flux<T> executeSql(String sql, Function<Result, Publisher<T>> resultMapper) {
    return Flux.usingWhen(
        pool.create(),
        connection -> Flux.from(connection.createStatement(sql).execute()).concatMap(resultMapper),
        Connection::close);
  }

  private static String createInsertSql(List<Event> events) {
    return events.stream()
        .map(event -> "(" + event.id() + ", " + event.createdAt() + ")")
        .collect(joining(", ", "INSERT INTO events (id, created_at) VALUES ", ""));
  }

  private static Event readEvent(Readable row) {
    return new Event(
        requireNonNull(row.get(0, Long.class)), requireNonNull(row.get(1, Long.class)));
  }
}
