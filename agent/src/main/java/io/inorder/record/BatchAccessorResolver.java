package io.inorder.record;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.passthrough.PassThroughException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Determines from one call which argument contains the records, and in which container. */
final class BatchAccessorResolver {
  private final Method writer;
  private final PipelineConfig config;
  private final @Nullable Object[] args;

  BatchAccessorResolver(Method writer, PipelineConfig config, @Nullable Object[] args) {
    this.writer = writer;
    this.config = config;
    this.args = args;
  }

  Optional<BatchAccessor> resolve() throws PassThroughException {
    PassThroughException.throwIfPresent(
        SignatureRules.checkShape(SignatureRules.describeParameters(writer)).orElse(null));
    try {
      Optional<String> path = config.get(PipelineKeys.RECORDS);
      BatchAccessor accessor =
          path.isPresent() ? resolveWrapped(RecordPath.of(path.get())) : resolveUnwrapped();
      if (accessor == null || accessor.size(args) == 0) {
        return Optional.empty();
      }
      if (accessor.size(
              accessor.withRecords(
                  accessor.withRecords(args, new Object[0]), accessor.getRecords(args)))
          != accessor.size(args)) {
        throw ContainerRules.createShapeException(
            "a copy of its argument does not retain the records; set writer to the inner method that takes them");
      }
      return Optional.of(accessor);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      throw ContainerRules.createShapeException(
          "the argument that holds its records cannot be copied ("
              + e.getClass().getName()
              + "); name a method that takes a list or an array as the writer");
    }
  }

  private @Nullable BatchAccessor resolveUnwrapped()
      throws PassThroughException, ReflectiveOperationException {
    TimestampExtractor timestamps = new TimestampExtractor(config, /* quiet= */ true);
    RecordPath path = RecordPath.of(config.get(PipelineKeys.TIMESTAMP).orElseThrow());
    List<Predicate<@Nullable Object>> predicates =
        List.of(
            value -> timestamps.readSilently(value) != TimestampExtractor.UNREADABLE,
            path::hasFirstSegment);
    for (Predicate<@Nullable Object> isRecord : predicates) {
      int batchIndex = findFirstIndex(arg -> streamElements(arg).anyMatch(isRecord));
      if (batchIndex >= 0) {
        return createBatchAccessor(batchIndex, List.of());
      }
      int singleIndex = findFirstIndex(isRecord);
      if (singleIndex >= 0) {
        return createSingleRecordAccessor(singleIndex);
      }
    }
    if (findFirstIndex(BatchAccessorResolver::isEmptyContainer) >= 0
        || hasNullCandidateArgument()) {
      return null;
    }
    // A later map or JSON text may have the key. Until then, reading a record logs the cause.
    int batchIndex =
        args.length == 1
            ? findFirstIndex(BatchAccessorResolver::isContainer)
            : findUniqueIndex(
                arg -> streamElements(arg).anyMatch(BatchAccessorResolver::isSchemaless));
    if (batchIndex >= 0) {
      return createBatchAccessor(batchIndex, List.of());
    }
    int singleIndex = findUniqueIndex(BatchAccessorResolver::isSchemaless);
    if (singleIndex >= 0 && Arrays.stream(args).noneMatch(BatchAccessorResolver::mayHoldRecords)) {
      return createSingleRecordAccessor(singleIndex);
    }
    if (findFirstIndex(arg -> arg instanceof Iterable && !isContainer(arg)) >= 0) {
      throw ContainerRules.createShapeException(
          "an Iterable that is not a Collection may be iterable only once; set "
              + config.getFullName(PipelineKeys.RECORDS)
              + " to the path of a collection inside it, or name another method as the writer");
    }
    throw ContainerRules.createShapeException(
        "no argument is a record or a batch of them: "
            + timestamps.explainUnreadable(guessRecord())
            + "; correct "
            + config.getFullName(PipelineKeys.TIMESTAMP)
            + ", or set "
            + config.getFullName(PipelineKeys.RECORDS)
            + " if it is a wrapper");
  }

  private @Nullable BatchAccessor resolveWrapped(RecordPath path)
      throws PassThroughException, ReflectiveOperationException {
    int parameterIndex = findFirstIndex(arg -> isContainer(path.read(arg)));
    if (parameterIndex >= 0) {
      return createBatchAccessor(parameterIndex, path.getSegmentNames());
    }
    boolean foundNonContainer = findFirstIndex(arg -> path.read(arg) != null) >= 0;
    if (!foundNonContainer
        && (hasNullCandidateArgument() || findFirstIndex(path::hasFirstSegment) >= 0)) {
      return null;
    }
    throw ContainerRules.createShapeException(
        config.getFullName(PipelineKeys.RECORDS)
            + " = "
            + path
            + " must lead to a collection or an array"
            + (foundNonContainer ? "" : ", but " + path.explainNull(guessBatchArgument())));
  }

  /** {@code segments} lead from the argument at {@code parameterIndex} to its records. */
  private BatchAccessor createBatchAccessor(int parameterIndex, List<String> segments)
      throws PassThroughException, ReflectiveOperationException {
    Class<?> declaredType = writer.getParameterTypes()[parameterIndex];
    Object value = Objects.requireNonNull(args[parameterIndex]);
    List<Wrapper> wrappers = new ArrayList<>();
    for (String segment : segments) {
      if (value instanceof Map) {
        wrappers.add(new MapWrapper(declaredType, segment));
        declaredType = Object.class;
      } else {
        Field field = findWrapperField(value, segment);
        wrappers.add(new ObjectWrapper(field));
        declaredType = field.getType();
      }
      value = Objects.requireNonNull(wrappers.getLast().getContent(value));
    }
    return new BatchAccessor(
        parameterIndex,
        args.length,
        wrappers,
        value instanceof Collection<?> collection
            ? new CollectionContainer(declaredType, collection)
            : new ArrayContainer(declaredType));
  }

  private Field findWrapperField(Object wrapper, String segment) throws PassThroughException {
    return ObjectWrapper.findField(wrapper, segment)
        .orElseThrow(() ->
            ContainerRules.createShapeException(
                "'"
                    + segment
                    + "' of "
                    + wrapper.getClass().getName()
                    + " is computed, so it cannot be replaced in a copy; set "
                    + config.getFullName(PipelineKeys.RECORDS)
                    + " to the path of the field that holds them"));
  }

  /** Ignores null arguments of JDK types, such as a table name, which may always be null. */
  private boolean hasNullCandidateArgument() {
    Class<?>[] types = writer.getParameterTypes();
    return IntStream.range(0, args.length)
        .filter(i -> args[i] == null)
        .mapToObj(i -> types[i])
        .anyMatch(type ->
            args.length == 1
                || type.isArray()
                || Iterable.class.isAssignableFrom(type)
                || !MemberLookup.isJdkClass(type));
  }

  private BatchAccessor createSingleRecordAccessor(int parameterIndex) {
    return new BatchAccessor(parameterIndex, args.length, List.of(), new SingleRecordContainer());
  }

  private int findFirstIndex(Predicate<@Nullable Object> predicate) {
    for (int i = 0; i < args.length; i++) {
      if (predicate.test(args[i])) {
        return i;
      }
    }
    return -1;
  }

  /** Returns the index of the only argument that matches {@code predicate}, or -1. */
  private int findUniqueIndex(Predicate<@Nullable Object> predicate) {
    return Arrays.stream(args).filter(predicate).count() == 1 ? findFirstIndex(predicate) : -1;
  }

  private @Nullable Object guessBatchArgument() {
    return args[Math.max(0, findFirstIndex(arg -> mayHoldRecords(arg) || isSchemaless(arg)))];
  }

  private @Nullable Object guessRecord() {
    Object argument = guessBatchArgument();
    return streamElements(argument)
        .filter(Objects::nonNull)
        .findFirst()
        .map(Object.class::cast)
        .orElse(argument);
  }

  private static boolean mayHoldRecords(@Nullable Object value) {
    return isContainer(value)
        || (value != null
            && !isSchemaless(value)
            && !(value instanceof Enum)
            && !MemberLookup.isJdkClass(value.getClass()));
  }

  private static boolean isEmptyContainer(@Nullable Object value) {
    return isContainer(value) && streamElements(value).allMatch(Objects::isNull);
  }

  private static boolean isSchemaless(@Nullable Object value) {
    return value instanceof Map
        || value instanceof byte[]
        || (value instanceof String text && JsonPathReader.startsWithObjectOrArray(text));
  }

  private static boolean isContainer(@Nullable Object value) {
    return value instanceof Collection || value instanceof Object[];
  }

  private static Stream<?> streamElements(@Nullable Object value) {
    return value instanceof Collection<?> collection
        ? collection.stream()
        : value instanceof Object[] array ? Arrays.stream(array) : Stream.empty();
  }
}
