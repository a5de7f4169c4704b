package io.inorder.intercept.method;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.record.BatchAccessor;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a writer's batch can be sorted without its caller noticing: nothing but the batch
 * may refer to records by position, unless a {@link Permutation} can map it back. That rules out a
 * writer that returns a future, which may still use the batch. Thread-safe.
 */
final class SortPolicy {
  private static final Set<Type> STATUS_RESULTS =
      Set.of(void.class, boolean.class, Void.class, Boolean.class);
  private static final Set<Type> COUNT_RESULTS =
      Set.of(int.class, long.class, Integer.class, Long.class);

  private static final Set<Type> INDEX_TYPES = Set.of(int.class, Integer.class);

  private static final int MAX_CALLBACK_METHOD_COUNT = 8;

  /** The ways in which a writer could report a record's index through an argument of some class. */
  private record IndexChannels(boolean hasCallback, boolean hasField) {}

  private static final ClassValue<IndexChannels> INDEX_CHANNELS =
      new ClassValue<>() {
        @Override
        protected IndexChannels computeValue(Class<?> type) {
          return new IndexChannels(mayReceiveIndex(type), mayStoreIndex(type));
        }
      };

  private final BatchAccessor accessor;
  private final Method writer;
  private final boolean resultIsIgnored;
  private final boolean resultIsCount;
  private final boolean declaresIndexedException;
  private volatile boolean resultIsRestorable;
  private volatile @Nullable WriterBytecode bytecode;

  SortPolicy(Method writer, PipelineConfig config, BatchAccessor accessor) {
    this.accessor = accessor;
    this.writer = writer;
    this.resultIsIgnored = config.get(PipelineKeys.RESULT).isPresent();
    Class<?> type = writer.getReturnType();
    this.resultIsCount = COUNT_RESULTS.contains(type);
    this.declaresIndexedException =
        Stream.of(writer.getExceptionTypes())
            .flatMap(SortPolicy::getApplicationFields)
            .anyMatch(field ->
                INDEX_TYPES.contains(field.getType()) || isIndexContainer(field.getType()));
    this.resultIsRestorable =
        STATUS_RESULTS.contains(type)
            || type.isEnum()
            || (type.isArray() && !type.componentType().isArray())
            || (Iterable.class.isAssignableFrom(type) && type.isAssignableFrom(ArrayList.class));
  }

  /**
   * @param isRequested whether the mode is {@code sort}, which declares that a number is not the
   *     length of a written prefix, and that no position has a meaning
   */
  boolean canSort(@Nullable Object[] args, boolean isRequested) {
    WriterBytecode code = bytecode;
    if (code == null) {
      code = WriterBytecode.read(writer, accessor.getParameterIndex());
      bytecode = code;
    }
    // A JDK proxy with a count is a mapper, which returns the number of affected rows.
    boolean isTotalCount =
        resultIsCount
            && (isRequested
                || Proxy.isProxyClass(writer.getDeclaringClass())
                || code.returnsBatchSize());
    boolean positionsMatter = !isRequested && !resultIsIgnored;
    return (resultIsIgnored || resultIsRestorable || isTotalCount)
        && !code.usesIdentity()
        && !(positionsMatter && (code.usesPositions() || declaresIndexedException))
        && accessor.hasStandardContainer(args)
        && !(accessor.hasExtraArguments()
            && accessor.getExtraArguments(args).stream()
                .anyMatch(value -> mayHoldPositions(value, accessor.size(args), positionsMatter)));
  }

  /** An application's class, other than a resource, with a field that the writer could fill. */
  private static boolean mayStoreIndex(Class<?> type) {
    return !AutoCloseable.class.isAssignableFrom(type)
        && getApplicationFields(type)
            .anyMatch(field ->
                INDEX_TYPES.contains(field.getType())
                    ? !Modifier.isFinal(field.getModifiers())
                    : isIndexContainer(field.getType()));
  }

  private static boolean isIndexContainer(Class<?> type) {
    return type == int[].class
        || type == BitSet.class
        || type == AtomicInteger.class
        || Collection.class.isAssignableFrom(type);
  }

  private static Stream<Field> getApplicationFields(Class<?> type) {
    return Stream.<Class<?>>iterate(
            type,
            owner -> owner != null && !owner.getName().startsWith("java."),
            Class::getSuperclass)
        .flatMap(owner -> Stream.of(owner.getDeclaredFields()))
        .filter(field -> !Modifier.isStatic(field.getModifiers()));
  }

  /** Stops sorting after a result that may cover only a prefix, or hold indexes. */
  void checkResult(@Nullable Object result, int recordCount) {
    boolean partial =
        switch (result) {
          case null -> false;
          case int[] values -> values.length < recordCount;
          case Collection<?> values ->
              values.size() < recordCount && values.stream().anyMatch(Integer.class::isInstance);
          default -> false;
        };
    if (partial && resultIsRestorable) {
      resultIsRestorable = false;
    }
  }

  /**
   * An interface with few methods, one of which takes a number, or a class with such an event
   * method.
   */
  private static boolean mayReceiveIndex(Class<?> type) {
    Predicate<Method> takesInt =
        method ->
            Stream.of(method.getParameterTypes())
                .anyMatch(parameter -> parameter == int.class || parameter == Integer.class);
    return type.isHidden()
        || type.isAnonymousClass()
        || (type.getClassLoader() != null
            && (Stream.of(type.getDeclaredMethods())
                    .anyMatch(takesInt.and(method -> method.getName().startsWith("on")))
                || Stream.of(type.getInterfaces())
                    .anyMatch(face ->
                        face.getPackageName().equals("java.util.function")
                            || (face.getMethods().length <= MAX_CALLBACK_METHOD_COUNT
                                && Stream.of(face.getMethods()).anyMatch(takesInt)))));
  }

  /** An index, a parallel collection, a collection that the writer fills, or a callback. */
  private static boolean mayHoldPositions(
      @Nullable Object value, int recordCount, boolean checksFields) {
    return switch (value) {
      case null -> false;
      case Object _ when checksFields && INDEX_CHANNELS.get(value.getClass()).hasField() -> true;
      case Collection<?> collection -> collection.isEmpty() || collection.size() == recordCount;
      case Map<?, ?> map ->
          map.size() == recordCount || map.keySet().stream().anyMatch(Integer.class::isInstance);
      case BitSet _ -> true;
      case Integer index -> index > 0 && index < recordCount;
      case Object array when array.getClass().isArray() -> Array.getLength(array) >= recordCount;
      case Enum<?> _ -> false;
      default -> INDEX_CHANNELS.get(value.getClass()).hasCallback();
    };
  }
}
