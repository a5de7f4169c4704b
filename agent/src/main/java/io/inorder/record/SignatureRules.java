package io.inorder.record;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughReason;
import java.lang.reflect.Method;
import java.util.EnumSet;
import java.util.Enumeration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedSet;
import java.util.Spliterator;
import java.util.regex.Pattern;
import java.util.stream.BaseStream;
import java.util.stream.Stream;

/**
 * The checks that need only the writer's signature, for loaded classes and for class files. An
 * unresolvable type is classified by its name.
 */
public final class SignatureRules {
  private static final String USE_INNER_METHOD =
      "name the inner method that writes the records as the writer";

  private static final Set<String> PLAIN_RESULTS =
      Set.of(
          "void",
          "int",
          "long",
          "boolean",
          "int[]",
          "long[]",
          "java.lang.Void",
          "java.lang.Integer",
          "java.lang.Long",
          "java.lang.Boolean",
          "java.lang.Integer[]",
          "java.lang.Long[]");
  private static final List<Class<?>> SINGLE_USE_TYPES =
      List.of(Iterator.class, Enumeration.class, Spliterator.class, BaseStream.class);
  private static final List<Class<?>> SELF_ORDERING_TYPES =
      List.of(SortedSet.class, PriorityQueue.class, EnumSet.class);

  private static final Pattern ASYNC_LIBRARY =
      Pattern.compile(
          "io\\.reactivex\\..*|io\\.smallrye\\.mutiny\\..*|reactor\\.core\\..*|kotlinx?\\.coroutines\\..*");

  /** Matches interfaces only: a class named Future or Publisher may be business data. */
  private static final Pattern ASYNC_INTERFACE =
      Pattern.compile(".*(Future|[.$]CompletionStage|[.$]Publisher|[.$]Promise)");

  private static final Pattern HANDLE =
      Pattern.compile(
          "java\\.lang\\.(AutoCloseable|Runnable|Thread|Appendable)|java\\.util\\.function\\..*|java\\.util\\.concurrent\\.(Executor|CountDownLatch|Semaphore|Phaser|CyclicBarrier|BlockingQueue|locks\\..*|atomic\\..*)");

  /** Matches interfaces only: a class named Transaction or Session may be business data. */
  private static final Pattern HANDLE_INTERFACE =
      Pattern.compile(
          ".*(Callback|Listener|Handler|Observer|Acknowledge?ment|Ack|Acker|Committer|Connection|Session|Transaction|TransactionStatus|EntityManager|Channel)");

  private SignatureRules() {}

  /**
   * Returns the first cause that prevents deferral. Only {@code SHAPE}, which is checked first,
   * also prevents sorting.
   */
  public static Optional<PassThroughCause> check(Method writer, PipelineConfig config) {
    return check(describeParameters(writer), new TypeInfo.Loaded(writer.getReturnType()), config);
  }

  /** Like {@link #check(Method, PipelineConfig)}, for a method that need not be loaded. */
  public static Optional<PassThroughCause> check(
      List<TypeInfo> parameters, TypeInfo result, PipelineConfig config) {
    return checkShape(parameters)
        .or(() -> checkHandles(parameters))
        .or(() -> checkResult(result, config));
  }

  /** Returns true if instances of the run-time class {@code type} are handles. */
  public static boolean isHandle(Class<?> type) {
    return type.isHidden() || isHandle(new TypeInfo.Loaded(type));
  }

  static List<TypeInfo> describeParameters(Method writer) {
    return Stream.of(writer.getParameterTypes()).<TypeInfo>map(TypeInfo.Loaded::new).toList();
  }

  static Optional<PassThroughCause> checkShape(List<TypeInfo> types) {
    if (types.stream().allMatch(type -> Class.forPrimitiveName(type.getName()) != null)) {
      return createCause(
          PassThroughReason.SHAPE, "it takes no records as an argument; " + USE_INNER_METHOD);
    }
    for (int i = 0; i < types.size(); i++) {
      TypeInfo type = types.get(i);
      if (SINGLE_USE_TYPES.stream().anyMatch(type::isSubtypeOf)) {
        return createCause(
            PassThroughReason.SHAPE,
            "its "
                + type.getName()
                + " can be read only once; name a method that takes a collection or an array as the writer");
      }
      if (types.size() == 1 && SELF_ORDERING_TYPES.stream().anyMatch(type::isSubtypeOf)) {
        return createCause(
            PassThroughReason.SHAPE, ContainerRules.describeSelfOrdering(type.getName()));
      }
      if (type.isArray() && i + 1 < types.size() && types.get(i + 1).getName().equals("int")) {
        return createCause(
            PassThroughReason.SHAPE,
            "an array followed by an int is a buffer and its length, of which only a part may be records; name a method that takes just the records as the writer");
      }
    }
    return Optional.empty();
  }

  private static Optional<PassThroughCause> checkHandles(List<TypeInfo> types) {
    // A sole argument is the record or the wrapper, whatever else it implements.
    return types.stream()
        .filter(type -> types.size() > 1 && isHandle(type))
        .findFirst()
        .flatMap(type ->
            createCause(
                PassThroughReason.HANDLE,
                "its "
                    + type.getName()
                    + " argument is a handle that may be invalid after the call; name a method without it as the writer, or set delivery = synchronous"));
  }

  private static Optional<PassThroughCause> checkResult(TypeInfo type, PipelineConfig config) {
    if (type.matchesInHierarchy(SignatureRules::isAsync)) {
      return createCause(
          PassThroughReason.ASYNCHRONOUS,
          "it returns a "
              + type.getName()
              + ", so it only starts the write; "
              + USE_INNER_METHOD
              + ", or set delivery = synchronous");
    }
    if (config.get(PipelineKeys.RESULT).isEmpty() && !PLAIN_RESULTS.contains(type.getName())) {
      return createCause(
          PassThroughReason.RESULT,
          "it returns a "
              + type.getName()
              + ", which is unknown when a deferred call returns; set delivery = synchronous, or set "
              + config.getFullName(PipelineKeys.RESULT)
              + ", which declares that callers need nothing from the result");
    }
    return Optional.empty();
  }

  private static boolean isHandle(TypeInfo type) {
    return type.matchesInHierarchy(ancestor ->
        HANDLE.matcher(ancestor.getName()).matches()
            || isAsync(ancestor)
            || (HANDLE_INTERFACE.matcher(ancestor.getName()).matches() && ancestor.isInterface()))
        || isCallback(type);
  }

  private static boolean isAsync(TypeInfo type) {
    String name = type.getName();
    return ASYNC_LIBRARY.matcher(name).matches()
        || (ASYNC_INTERFACE.matcher(name).matches() && type.isInterface());
  }

  /** Returns true for a single-method interface, unless that method is a getter. */
  private static boolean isCallback(TypeInfo type) {
    if (!type.isInterface()
        || type.getName().startsWith("java.lang.")
        || type.isSubtypeOf(Iterable.class)) {
      return false;
    }
    List<String> descriptors = type.getAbstractMethodDescriptors();
    return descriptors.size() == 1 && !descriptors.getFirst().matches("\\(\\)[^V].*");
  }

  private static Optional<PassThroughCause> createCause(
      PassThroughReason reason, String explanation) {
    return Optional.of(new PassThroughCause(reason, explanation));
  }
}
