package io.inorder.clients;

import static java.util.Objects.requireNonNull;

import io.r2dbc.spi.ConnectionFactories;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.springframework.util.Assert;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** A Reactor pipeline writes batches to PostgreSQL with {@code flatMap} at a concurrency of 4. */
public final class R2dbcApp {
  // One thread makes all writer calls, so blocking it would also stall the older batches.
  private final Scheduler eventLoop = Schedulers.newSingle("event-loop", true);
  private final Sinks.Many<Event> events = Sinks.many().unicast().onBackpressureBuffer();

  /** {@code arguments} contains the R2DBC URL and the writer's return type, Mono or Flux. */
  static void main(String[] arguments) {
    var dao = new ReactiveEventDao(ConnectionFactories.get(arguments[0]));
    dao.recreateTable().block();
    new R2dbcApp()
        .runWorkload(
            switch (arguments[1]) {
              case "Mono" ->
                  batch -> dao.insertAll(batch).map(rowCount -> rowCount == batch.size());
              case "Flux" -> batch -> dao.insertReturning(batch).collectList().map(batch::equals);
              default -> throw new IllegalArgumentException("Unknown return type: " + arguments[1]);
            });
    Workload.printRows("events", requireNonNull(dao.findAll().collectList().block()));
  }

  private void submit(Event event) {
    events.tryEmitNext(event).orThrow();
  }

  /** {@code batchWriter} emits whether the write returned the expected result. */
  private void runWorkload(Function<List<Event>, Mono<Boolean>> batchWriter) {
    CompletableFuture<Long> successCount =
        events
            .asFlux()
            .buffer(Workload.BATCH_SIZE)
            .flatMap(
                batch ->
                    Mono.delay(Workload.sampleLookupDelay(), eventLoop)
                        .flatMap(_ -> batchWriter.apply(batch)),
                Workload.THREAD_COUNT)
            .filter(success -> success)
            .count()
            .toFuture();
    Workload.produceEvents(this::submit);
    events.tryEmitComplete().orThrow();
    Assert.state(successCount.join() == Workload.BATCH_COUNT, "A write returned a wrong result");
  }
}
