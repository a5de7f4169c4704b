package io.inorder.tools.scan;

import static java.util.Collections.disjoint;

import io.inorder.tools.scan.ClassSummary.Call;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Recognizes writers and queues by their names. */
final class NamingHeuristics {
  private static final Set<String> WRITE_VERBS =
      IdentifierTokenizer.parseWordSet(
          """
          write insert upsert save persist store flush export send publish append bulk upload
          ingest ship
          """);
  private static final Set<String> OTHER_VERBS =
      IdentifierTokenizer.parseWordSet(
          """
          get set is has find read load parse to from of as with build create new convert encode
          decode serialize marshal format validate check compare equals remove delete sort
          filter size count copy
          """);

  private static final Pattern MAY_TAKE_BATCH =
      Pattern.compile(
          "(Ljava/util/(List|ArrayList|Collection|Set|Queue|Deque);|Ljava/lang/Iterable;|\\[L|(Batch|Bulk)\\w*;).*\\)");

  private static final List<String> QUEUE_WORDS =
      List.of("Queue", "Deque", "RingBuffer", "Disruptor");
  private static final Pattern QUEUE =
      Pattern.compile(".*(" + String.join("|", QUEUE_WORDS) + ")\\w*");
  private static final Set<String> ENQUEUE_METHODS =
      IdentifierTokenizer.parseWordSet(
          """
          put offer add addLast offerLast putLast relaxedOffer publishEvent tryPublishEvent
          """);
  private static final Set<String> DEQUEUE_METHODS =
      Set.of("poll", "take", "drainTo", "drain", "pollFirst", "takeFirst", "relaxedPoll");

  private static final Set<String> BATCH_STATEMENTS =
      Set.of(
          "executeBatch", "executeLargeBatch", "batchUpdate", "insertMany", "bulkWrite", "copyIn");

  private static final Pattern STORE =
      Pattern.compile(
          ".*(Statement|JdbcTemplate|JdbcOperations|EntityManager|Session|Repository|Mapper|Collection|Producer|Template|Client|Connection|Call|Sender|Sink|Files|Channel|OutputStream)|java\\.io\\..*Writer");
  private static final Pattern IN_MEMORY_SINK =
      Pattern.compile(".*(ByteArrayOutputStream|StringWriter|CharArrayWriter|ObjectMapper)");
  private static final Set<String> STORE_VERBS =
      Set.of("execute", "update", "insert", "persist", "save", "send", "write", "bulk");
  private static final Pattern STORE_ANNOTATION =
      Pattern.compile(
          ".*\\.(Insert|InsertProvider|Mapper|Repository|Transactional|SqlBatch|Dao|BaseMapper|IService)");

  private static final Pattern GENERIC_STORE =
      Pattern.compile("(?!java\\.).*(Dao|DAO|Repository|Mapper|Service|Store|Writer|Sink)\\w*");

  private NamingHeuristics() {}

  /**
   * Returns true if {@code type} is named like a base class of writers, such as {@code
   * AbstractDao}.
   */
  static boolean isGenericStoreName(String type) {
    return GENERIC_STORE.matcher(type).matches();
  }

  /** A prefilter that needs only the name and descriptor of {@code method}. */
  static boolean mayWrite(Call method) {
    return !method.name().startsWith("<")
        && !method.descriptor().startsWith("()")
        && !isNonWriteName(method.name())
        && (isWriteName(method.name()) || MAY_TAKE_BATCH.matcher(method.descriptor()).find());
  }

  static boolean isWriteName(String method) {
    return (method.startsWith("index") && !method.startsWith("indexOf"))
        || (!disjoint(IdentifierTokenizer.tokenize(method), WRITE_VERBS)
            && !isNonWriteName(method));
  }

  static boolean isNonWriteName(String method) {
    List<String> words = IdentifierTokenizer.tokenize(method);
    return words.isEmpty() || OTHER_VERBS.contains(words.getFirst());
  }

  /** A method that returns bytes encodes its records and does not store them. */
  static boolean isEncoder(Call method) {
    return method.descriptor().endsWith(")[B")
        || method.descriptor().endsWith(")Ljava/nio/ByteBuffer;");
  }

  static boolean containsQueueName(String text) {
    return QUEUE_WORDS.stream().anyMatch(text::contains);
  }

  static boolean isEnqueue(Call call) {
    return ENQUEUE_METHODS.contains(call.name()) && QUEUE.matcher(call.owner()).matches();
  }

  static boolean isDequeue(Call call) {
    return DEQUEUE_METHODS.contains(call.name()) && QUEUE.matcher(call.owner()).matches();
  }

  static boolean isBatchStatement(Call call) {
    return BATCH_STATEMENTS.contains(call.name());
  }

  static boolean isStoreCall(Call call) {
    return isBatchStatement(call)
        || (STORE_VERBS.stream().anyMatch(call.name()::startsWith)
            && STORE.matcher(call.owner()).matches()
            && !IN_MEMORY_SINK.matcher(call.owner()).matches());
  }

  /** Returns true if {@code type}, an annotation or a supertype, marks a data access class. */
  static boolean isStoreMarker(String type) {
    return STORE_ANNOTATION.matcher(type).matches();
  }
}
