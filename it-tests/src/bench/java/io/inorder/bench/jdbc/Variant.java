package io.inorder.bench.jdbc;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** What orders the rows in {@link TableBenchmark}, if anything. */
enum Variant {
  NO_AGENT(null),
  /** No agent, and the driver's batch rewriting. */
  REWRITING(null),
  /** The hand-written priority queue with one writer. */
  BASELINE(null),
  TABLE("table"),
  TABLE_AND_ENQUEUE("queued"),
  /** With {@code enqueue} and a forced journal. */
  DEFERRED("deferred");

  /** Null if the variant runs without the agent. */
  final String pipelineName;

  Variant(String pipelineName) {
    this.pipelineName = pipelineName;
  }

  boolean isOrdered() {
    return this != NO_AGENT && this != REWRITING;
  }

  /** Whether a call returns before its rows are stored. */
  boolean isBuffered() {
    return this == BASELINE || this == DEFERRED;
  }

  List<String> listTables(Workload workload) {
    String prefix = (name() + "_" + workload + "_").toLowerCase(Locale.ROOT);
    return IntStream.range(0, workload.tableCount).mapToObj(index -> prefix + index).toList();
  }
}
