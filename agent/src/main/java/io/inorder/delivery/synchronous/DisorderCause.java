package io.inorder.delivery.synchronous;

import io.inorder.config.Delivery;
import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.scheduler.Admission;

/** Why synchronous delivery wrote a record behind a newer one, and the setting that prevents it. */
enum DisorderCause {
  UNSORTED(
      "batches cannot be sorted, because their callers may depend on the positions of the records"),
  OVERLAP("batches overlap in time, and a call is never split"),
  BLOCKED("older records reach the writer only after the waiting callers have returned"),
  TIMEOUT("older records arrive after the wait for them has timed out"),
  OVERLOADED("waiting made the application fall behind, so calls run concurrently"),
  STALLED("a write held its turn for max-window, or was blocked by a waiting caller"),
  EVENT_LOOP("the writer is called on an event loop, which must not wait"),
  CANCELLED("callers were interrupted or cancelled while they waited");

  private final String description;

  DisorderCause(String description) {
    this.description = description;
  }

  static DisorderCause of(Admission admission) {
    return switch (admission) {
      case IN_ORDER, CALLERS_BLOCKED -> BLOCKED;
      case TIMEOUT -> TIMEOUT;
      case OVERLOADED -> OVERLOADED;
      case STALLED -> STALLED;
      case EVENT_LOOP -> EVENT_LOOP;
      case CANCELLED -> CANCELLED;
    };
  }

  String describe(PipelineConfig config) {
    String deferred =
        config.getFullName(PipelineKeys.DELIVERY) + " = deferred, " + Delivery.DEFERRED_DECLARES;
    String remedy =
        switch (this) {
          case TIMEOUT ->
              config.get(PipelineKeys.ENQUEUE).isEmpty()
                  ? "Set "
                      + config.getFullName(PipelineKeys.ENQUEUE)
                      + " or a longer window, or "
                      + deferred
                  : "Raise " + config.getFullName(PipelineKeys.MAX_WINDOW) + ", or set " + deferred;
          case STALLED ->
              "Raise "
                  + config.getFullName(PipelineKeys.MAX_WINDOW)
                  + " if writes can take that long";
          case OVERLOADED ->
              "Set "
                  + config.getFullName(PipelineKeys.KEY)
                  + " and lanes if order is needed only within a key, or "
                  + deferred;
          case UNSORTED ->
              config.get(PipelineKeys.WRITER).isPresent()
                  ? "Set "
                      + config.getFullName(PipelineKeys.RESULT)
                      + " = void, which declares that callers need nothing from the call, or name a writer that takes only the records"
                  : "Sort each batch in the application, since its statements execute on its own connection";
          case EVENT_LOOP ->
              "Name a writer that returns a Mono or Flux, or one that is called on another thread";
          default -> "Set " + deferred;
        };
    return description + ". " + remedy;
  }
}
