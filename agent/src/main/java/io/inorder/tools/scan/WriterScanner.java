package io.inorder.tools.scan;

import static io.inorder.tools.scan.TypeMembers.tryResolve;

import io.inorder.config.Config;
import io.inorder.config.ConfigException;
import io.inorder.config.PipelineConfig;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.tools.scan.ClassSummary.Call;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;

/**
 * Ranks methods by their {@link WriterScore}, and pairs each with the methods that enqueue its
 * records. The ranking is heuristic.
 */
final class WriterScanner {
  private static final int QUEUE_DEPTH = 3;
  private static final int REFUSAL_PENALTY = 5;
  private static final Set<String> PUT_METHODS = Set.of("put", "append");

  private record Writer(ResolvedMethod signature, BatchParameter batch, WriterScore score) {}

  /** A method that enqueues a record, at call depth {@code distance} from the queue. */
  private record Enqueue(ResolvedMethod signature, int distance) {}

  private final ApplicationClasses application;
  private final CallGraph graph;
  private final CandidatePrefilter prefilter;
  private final MethodReachability reachability;
  private final TimestampPathFinder pathFinder = new TimestampPathFinder();
  private final List<Writer> writers = new ArrayList<>();
  private final Map<String, List<Enqueue>> enqueuesByRecord = new HashMap<>();

  WriterScanner(
      ApplicationClasses application,
      CallGraph graph,
      CandidatePrefilter prefilter,
      MethodReachability reachability) {
    this.application = application;
    this.graph = graph;
    this.prefilter = prefilter;
    this.reachability = reachability;
  }

  List<WriterCandidate> rankCandidates() {
    int scoredCount = 0;
    for (String name : prefilter.getCandidateClassNames()) {
      application.reportProgress(
          "Scored "
              + scoredCount++
              + " of "
              + prefilter.getCandidateClassNames().size()
              + " classes");
      application
          .findType(name)
          .ifPresent(type ->
              getCandidateMethods(type)
                  .forEach(method -> classifyMethod(new ResolvedMethod(type, method))));
    }
    return writers.stream()
        .flatMap(writer -> tryResolve(() -> toCandidate(writer)).flatMap(found -> found).stream())
        .sorted(
            Comparator.comparingInt(WriterCandidate::score)
                .reversed()
                .thenComparing(WriterCandidate::writer))
        .toList();
  }

  /**
   * Returns the concrete methods that {@code type} declares or inherits with a type argument, or
   * all methods of an interface that only a framework implements.
   */
  private List<MethodDescription> getCandidateMethods(TypeDescription type) {
    boolean isProxied =
        tryResolve(type::isInterface).orElse(false)
            && application.findSubtypes(type.getName(), 1).isEmpty();
    return TypeMembers.getMethods(type).stream()
        .filter(method ->
            isProxied
                || (!method.isAbstract()
                    && tryResolve(() -> isDeclaredOrSpecialized(method, type)).orElse(false)))
        .toList();
  }

  private static boolean isDeclaredOrSpecialized(MethodDescription method, TypeDescription type) {
    return method.getDeclaringType().asErasure().equals(type)
        || (!method.isPrivate()
            && !method
                .getParameters()
                .asTypeList()
                .equals(method.asDefined().getParameters().asTypeList()));
  }

  private void classifyMethod(ResolvedMethod signature) {
    Call call = signature.toCall();
    boolean mayQueue =
        prefilter.hasEnqueueMethod(call.owner()) && !NamingHeuristics.isNonWriteName(call.name());
    if (!NamingHeuristics.isEncoder(call) && (mayQueue || NamingHeuristics.mayWrite(call))) {
      tryResolve(() -> BatchParameter.of(signature.method(), pathFinder))
          .flatMap(batch -> batch)
          .filter(_ -> tryResolve(() -> reachability.isCalled(signature)).orElse(true))
          .ifPresent(batch -> classifyMethod(signature, batch));
    }
  }

  private void classifyMethod(ResolvedMethod signature, BatchParameter batch) {
    int distance =
        batch.hasTimestamp() && batch.path().isEmpty()
            ? findEnqueueDepth(signature.toCall())
            : Integer.MAX_VALUE;
    if (distance <= QUEUE_DEPTH) {
      enqueuesByRecord
          .computeIfAbsent(batch.getRecordTypeName(), _ -> new ArrayList<>())
          .add(new Enqueue(signature, distance));
    } else if (batch.container().isPresent() || NamingHeuristics.isWriteName(signature.getName())) {
      tryResolve(() -> WriterScore.of(signature, batch, graph, prefilter))
          .flatMap(score -> score)
          .ifPresent(score -> writers.add(new Writer(signature, batch, score)));
    }
  }

  /**
   * Returns a value above {@link #QUEUE_DEPTH} if {@code method} does not enqueue, or executes a
   * batch.
   */
  private int findEnqueueDepth(Call method) {
    for (int depth = 1; depth <= QUEUE_DEPTH; depth++) {
      Set<Call> calls = graph.findCallsFrom(method, depth);
      if (calls.stream().anyMatch(NamingHeuristics::isBatchStatement)) {
        break;
      }
      if (calls.stream().anyMatch(NamingHeuristics::isEnqueue)) {
        return depth;
      }
    }
    return Integer.MAX_VALUE;
  }

  private Optional<WriterCandidate> toCandidate(Writer writer) {
    BatchParameter batch = writer.batch;
    List<Enqueue> enqueues = enqueuesByRecord.getOrDefault(batch.getRecordTypeName(), List.of());
    if (!enqueues.isEmpty()) {
      writer.score.addQueuedElsewhere();
    }
    if (!writer.score.reachesMinScore()) {
      return Optional.empty();
    }
    WriterCandidate draft =
        new WriterCandidate(
            writer.signature.toShortestReference(),
            batch.getRecordTypeName(),
            batch.path(),
            batch.hasTimestamp() ? batch.timestamps() : findMapKeys(writer),
            sortByDistance(enqueues),
            batch.container().isPresent(),
            writer.score.reachesStore(),
            writer.score.getScore(),
            writer.score.getReasons(),
            Optional.empty());
    return parseSettings(draft)
        .map(config ->
            writer
                .signature
                .findViolation(config, batch.container())
                .map(refusal -> withViolation(draft, refusal))
                .orElse(draft));
  }

  /** Returns the time-like keys that the writer's class puts into records that are maps. */
  private List<String> findMapKeys(Writer writer) {
    String recordType = writer.batch.getRecordTypeName();
    return TimestampPathFinder.rankColumns(
        application.parseClass(writer.signature.toCall().owner(), ClassSummary::read).stream()
            .flatMap(summary -> summary.methods().stream())
            .filter(body ->
                body.calls().stream()
                    .anyMatch(call ->
                        call.owner().equals(recordType)
                            && PUT_METHODS.contains(call.name())
                            && call.descriptor()
                                .matches("\\(Ljava/lang/(String|Object);Ljava/lang/Object;\\).*")))
            .flatMap(body -> body.strings().stream())
            .filter(key -> key.matches("\\w+"))
            .map(key -> new SqlText.Column(key, ""))
            .toList());
  }

  /** The method nearest to the queue ranks first, since every record passes through it. */
  private static List<String> sortByDistance(List<Enqueue> enqueues) {
    return enqueues.stream()
        .sorted(Comparator.comparingInt(Enqueue::distance))
        .map(enqueue -> enqueue.signature.toShortestReference())
        .toList();
  }

  /**
   * Returns empty for names that are invalid in a configuration, such as Kotlin's mangled names.
   */
  private static Optional<PipelineConfig> parseSettings(WriterCandidate candidate) {
    try {
      return Optional.of(
          Config.parse(String.join("\n", candidate.toSettings())).getPipelines().getFirst());
    } catch (ConfigException _) {
      return Optional.empty();
    }
  }

  private static WriterCandidate withViolation(WriterCandidate draft, PassThroughCause refusal) {

    return new WriterCandidate(
        draft.writer(),
        draft.recordType(),
        draft.records(),
        draft.timestamps(),
        draft.enqueues(),
        draft.takesBatch(),
        draft.reachesStore(),
        draft.score() - REFUSAL_PENALTY,
        draft.reasons(),
        Optional.of(refusal.explanation()));
  }
}
