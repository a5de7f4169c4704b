package io.inorder.intercept.method.eligibility;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.config.ResultSpec;
import io.inorder.jvm.ModuleAccess;
import io.inorder.passthrough.PassThroughException;
import io.inorder.passthrough.PassThroughReason;
import io.inorder.record.RecordPath;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Collections;
import java.util.Locale;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Creates the return value of a deferred call, and classifies the results of real calls. */
public final class ReturnValuePolicy {
  /** The classification of a real call's result. */
  public enum Outcome {
    WRITTEN,
    /** The row count is below the record count: rows may be missing, or already existed. */
    PARTIAL,
    FAILED
  }

  private final Class<?> type;
  private final @Nullable IntFunction<@Nullable Object> declaredFactory;
  private final @Nullable RecordPath successPath;
  private volatile long countPerRecord = 1;

  public ReturnValuePolicy(Class<?> returnType, PipelineConfig config, ClassLoader loader)
      throws PassThroughException {
    ResultSpec result = config.get(PipelineKeys.RESULT).orElse(null);
    this.successPath = config.get(PipelineKeys.SUCCESS).map(RecordPath::of).orElse(null);
    this.type = MethodType.methodType(returnType).wrap().returnType();
    try {
      this.declaredFactory =
          result == null ? null : createDeclaredFactory(result, returnType, loader);
      Object sample = createReturnValue(1);
      if (sample == null
          ? returnType.isPrimitive() && type != Void.class
          : !type.isInstance(sample)) {
        throw new ClassCastException();
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw new PassThroughException(
          PassThroughReason.CONFIGURATION.withDetail(
              "result does not produce the "
                  + returnType.getTypeName()
                  + " that the writer returns"));
    }
  }

  /**
   * Returns true if {@code result} is set, which declares that callers need nothing from a call.
   */
  public boolean isDeclared() {
    return declaredFactory != null;
  }

  public @Nullable Object createReturnValue(int recordCount) {
    return declaredFactory != null
        ? declaredFactory.apply(recordCount)
        : createSuccessValue(recordCount);
  }

  /** Returns true if the probe's {@code result} reports success and nothing else. */
  public boolean acceptProbeResult(@Nullable Object result, int recordCount) {
    if (declaredFactory != null) {
      return true;
    }
    long[] counts = type.isArray() ? toCounts(result) : null;
    if (counts != null) {
      // A driver that rewrites a batch reports 1 only for the rows that it sent individually.
      countPerRecord =
          Arrays.stream(counts).min().orElse(1) == Statement.SUCCESS_NO_INFO
              ? Statement.SUCCESS_NO_INFO
              : 1;
      return counts.length == recordCount
          && Arrays.stream(counts)
              .allMatch(count -> count == 1 || count == Statement.SUCCESS_NO_INFO);
    }
    return Objects.deepEquals(result, createSuccessValue(recordCount));
  }

  /** Returns true if a result of 1 could be either a count or the first generated id. */
  public boolean isAmbiguous(int recordCount) {
    return declaredFactory == null
        && recordCount == 1
        && type != Void.class
        && type != Boolean.class;
  }

  /** Returns true if {@code success} is set and its value in {@code result} is not true. */
  public boolean reportsFailure(@Nullable Object result) {
    return successPath != null && !Boolean.TRUE.equals(successPath.read(result));
  }

  public Outcome classifyResult(@Nullable Object result, int recordCount) {
    if (reportsFailure(result)) {
      return Outcome.FAILED;
    }
    if (declaredFactory != null || result == null) {
      return Outcome.WRITTEN;
    }
    if (result instanceof Number count) {
      return classifyCount(count.longValue(), recordCount);
    }
    Outcome worst = Boolean.FALSE.equals(result) ? Outcome.FAILED : Outcome.WRITTEN;
    long[] counts = toCounts(result);
    if (counts != null) {
      worst = counts.length < recordCount ? Outcome.PARTIAL : Outcome.WRITTEN;
      for (int i = 0; i < counts.length && worst != Outcome.FAILED; i++) {
        Outcome elementOutcome = classifyCount(counts[i], 1);
        worst = elementOutcome == Outcome.WRITTEN ? worst : elementOutcome;
      }
    }
    return worst;
  }

  /** Returns the elements of an array of int or long values, with 0 for null; otherwise null. */
  private static long @Nullable [] toCounts(@Nullable Object result) {
    return switch (result) {
      case int[] counts -> Arrays.stream(counts).asLongStream().toArray();
      case long[] counts -> counts;
      case Number[] counts when counts instanceof Integer[] || counts instanceof Long[] ->
          Arrays.stream(counts).mapToLong(count -> count == null ? 0 : count.longValue()).toArray();
      case null, default -> null;
    };
  }

  private static Outcome classifyCount(long count, int recordCount) {
    if (count >= recordCount || count == Statement.SUCCESS_NO_INFO) {
      return Outcome.WRITTEN;
    }
    return count < 0 ? Outcome.FAILED : Outcome.PARTIAL;
  }

  private @Nullable Object createSuccessValue(int recordCount) {
    if (type == Integer.class) {
      return recordCount;
    }
    if (type == Long.class) {
      return (long) recordCount;
    }
    if (type == int[].class) {
      int[] counts = new int[recordCount];
      Arrays.fill(counts, (int) countPerRecord);
      return counts;
    }
    if (type == long[].class) {
      long[] counts = new long[recordCount];
      Arrays.fill(counts, countPerRecord);
      return counts;
    }
    if (type == Integer[].class) {
      return Collections.nCopies(recordCount, (int) countPerRecord).toArray(Integer[]::new);
    }
    if (type == Long[].class) {
      return Collections.nCopies(recordCount, countPerRecord).toArray(Long[]::new);
    }
    return type == Boolean.class ? true : null;
  }

  private IntFunction<@Nullable Object> createDeclaredFactory(
      ResultSpec result, Class<?> returnType, ClassLoader loader)
      throws ReflectiveOperationException {
    if (type == Void.class) {
      return _ -> null;
    }
    if (result instanceof ResultSpec.Count) {
      return recordCount -> Objects.requireNonNull(createSuccessValue(recordCount));
    }
    if (result instanceof ResultSpec.Factory factory) {
      Method method = StaticMemberResolver.findFactoryMethod(factory.method(), loader);
      return _ -> invoke(method);
    }
    Object value;
    if (result instanceof ResultSpec.Constant constant) {
      value = StaticMemberResolver.readConstant(constant.field(), loader);
    } else if (result instanceof ResultSpec.Literal literal) {
      value = parseLiteral(literal.text());
    } else {
      value = Array.get(Array.newInstance(returnType, 1), 0);
    }
    return _ -> value;
  }

  private @Nullable Object parseLiteral(String text) throws ReflectiveOperationException {
    String lowerCase = text.toLowerCase(Locale.ROOT);
    if (lowerCase.equals("null")) {
      return null;
    }
    if (type.isAssignableFrom(Boolean.class) && lowerCase.matches("true|false")) {
      return Boolean.valueOf(text);
    }
    if (type.isInstance(text) || type == Boolean.class) {
      return text;
    }
    return ModuleAccess.makeAccessible(type.getMethod("valueOf", String.class)).invoke(null, text);
  }

  private static @Nullable Object invoke(Method factory) {
    try {
      return factory.invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(factory + " failed", e);
    }
  }
}
