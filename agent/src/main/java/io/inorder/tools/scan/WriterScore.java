package io.inorder.tools.scan;

import io.inorder.config.NameSuggester;
import io.inorder.tools.scan.ClassSummary.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.bytebuddy.description.annotation.AnnotationSource;

/** The heuristic score of one method, with a reason for each contribution. */
final class WriterScore {
  private static final int TIMESTAMPED_BATCH_POINTS = 5;
  private static final int UNTIMESTAMPED_BATCH_POINTS = -2;
  private static final int SINGLE_RECORD_POINTS = 1;
  private static final int NAME_POINTS = 2;
  static final int WORKER_POINTS = 3;
  private static final int ENQUEUED_POINTS = 2;
  private static final int STORE_POINTS = 4;

  /** Ranks a DAO above the service that calls it. */
  private static final int DIRECT_STORE_POINTS = 5;

  /** Highest, since no code between such a method and the store can reorder the rows. */
  private static final int BATCH_STATEMENT_POINTS = 7;

  /** Reached by a batch of timestamped records together with a write name, and by neither alone. */
  private static final int MIN_SCORE = 7;

  private static final int STORE_DEPTH = 4;

  private final String record;
  private final List<String> reasons = new ArrayList<>();
  private int score;
  private boolean reachesStore;

  private WriterScore(BatchParameter batch) {
    record = NameSuggester.getSimpleName(batch.getRecordTypeName());
    if (batch.container().isEmpty()) {
      addPoints(SINGLE_RECORD_POINTS, "takes one " + record + " a call");
    } else if (batch.hasTimestamp()) {
      addPoints(TIMESTAMPED_BATCH_POINTS, "takes a batch of " + record);
    } else {
      addPoints(
          UNTIMESTAMPED_BATCH_POINTS,
          "takes a batch of " + record + ", whose type shows no timestamp");
    }
  }

  /**
   * Returns empty if {@code writer} cannot reach {@code MIN_SCORE}, even with {@code
   * ENQUEUED_POINTS}.
   */
  static Optional<WriterScore> of(
      ResolvedMethod writer, BatchParameter batch, CallGraph graph, CandidatePrefilter prefilter) {
    WriterScore result = new WriterScore(batch);
    boolean named = NamingHeuristics.isWriteName(writer.getName());
    if (named) {
      result.addPoints(NAME_POINTS, "is named like a write");
    }
    boolean worker = prefilter.isCalledByWorker(writer);
    int missingPoints =
        MIN_SCORE
            - result.score
            - (worker ? WORKER_POINTS : 0)
            - (batch.hasTimestamp() ? ENQUEUED_POINTS : 0);
    // Call graph traversal is expensive, so it is skipped where it cannot reach MIN_SCORE.
    int storePoints =
        missingPoints <= BATCH_STATEMENT_POINTS ? result.addBatchStatement(writer, graph) : 0;
    if (storePoints == 0 && missingPoints <= STORE_POINTS) {
      storePoints = result.addStore(writer, graph);
    }
    result.reachesStore = storePoints > 0;
    if (worker) {
      result.addPoints(WORKER_POINTS, "is called by a queue's worker");
    }
    return (named || storePoints > 0) && storePoints >= missingPoints
        ? Optional.of(result)
        : Optional.empty();
  }

  void addQueuedElsewhere() {
    addPoints(ENQUEUED_POINTS, record + " is queued elsewhere");
  }

  boolean reachesMinScore() {
    return score >= MIN_SCORE;
  }

  boolean reachesStore() {
    return reachesStore;
  }

  int getScore() {
    return score;
  }

  List<String> getReasons() {
    return List.copyOf(reasons);
  }

  private int addBatchStatement(ResolvedMethod writer, CallGraph graph) {
    return graph.findCallsFrom(writer.toCall(), 1).stream()
        .filter(NamingHeuristics::isBatchStatement)
        .findFirst()
        .map(call -> addPoints(BATCH_STATEMENT_POINTS, describeStoreCall(call)))
        .orElse(0);
  }

  private int addStore(ResolvedMethod writer, CallGraph graph) {
    boolean isDirect =
        graph.findCallsFrom(writer.toCall(), 1).stream().anyMatch(NamingHeuristics::isStoreCall);
    return graph.findCallsFrom(writer.toCall(), STORE_DEPTH).stream()
        .filter(NamingHeuristics::isStoreCall)
        .findFirst()
        .map(WriterScore::describeStoreCall)
        .or(() ->
            findStoreMarker(writer)
                .map(marker -> "is marked as " + NameSuggester.getSimpleName(marker)))
        .map(reason -> addPoints(isDirect ? DIRECT_STORE_POINTS : STORE_POINTS, reason))
        .orElse(0);
  }

  private static Optional<String> findStoreMarker(ResolvedMethod writer) {
    Stream<String> annotations =
        Stream.<AnnotationSource>of(writer.method(), writer.owner())
            .flatMap(source -> source.getDeclaredAnnotations().stream())
            .map(annotation -> annotation.getAnnotationType().getName());
    return Stream.concat(
            annotations,
            TypeMembers.getHierarchy(writer.owner()).stream().map(TypeMembers::getTypeName))
        .filter(NamingHeuristics::isStoreMarker)
        .findFirst();
  }

  private static String describeStoreCall(Call store) {
    return "reaches " + NameSuggester.getSimpleName(store.owner()) + "." + store.name();
  }

  private int addPoints(int points, String reason) {
    score += points;
    reasons.add(reason);
    return points;
  }
}
