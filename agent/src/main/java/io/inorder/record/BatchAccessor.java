package io.inorder.record;

import io.inorder.config.PipelineConfig;
import io.inorder.passthrough.PassThroughException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Extracts the records from a writer's arguments and builds arguments with other records.
 * Immutable.
 */
public final class BatchAccessor {
  private final int parameterIndex;
  private final int parameterCount;

  /** Outermost first. */
  private final Wrapper[] wrappers;

  private final RecordContainer container;

  BatchAccessor(
      int parameterIndex, int parameterCount, List<Wrapper> wrappers, RecordContainer container) {
    this.parameterIndex = parameterIndex;
    this.parameterCount = parameterCount;
    this.wrappers = wrappers.toArray(new Wrapper[0]);
    this.container = container;
  }

  /**
   * Returns empty if {@code sampleArgs} do not identify the batch argument; retry on a later call.
   */
  public static Optional<BatchAccessor> of(
      Method writer, PipelineConfig config, @Nullable Object[] sampleArgs)
      throws PassThroughException {
    return new BatchAccessorResolver(writer, config, sampleArgs).resolve();
  }

  public int getParameterIndex() {
    return parameterIndex;
  }

  /** Returns true if the writer takes one record per call. */
  public boolean isSingleRecord() {
    return container instanceof SingleRecordContainer;
  }

  /**
   * Returns the record count. Also returns 0 for an unsupported argument (null, a single-use {@code
   * Iterable}, another wrapper type), so a call of size 0 must be passed through.
   */
  public int size(@Nullable Object[] args) {
    return container.size(unwrap(args));
  }

  /** Returns the records in a new array. */
  public @Nullable Object[] getRecords(@Nullable Object[] args) {
    return size(args) == 0
        ? new Object[0]
        : container.getRecords(Objects.requireNonNull(unwrap(args)));
  }

  /**
   * Returns how many leading {@code records} one call can take: one for a single-record writer,
   * those before the first duplicate for a {@code Set}, and otherwise all.
   */
  public int countFitting(@Nullable Object[] records) {
    return container.countFitting(records);
  }

  /**
   * Returns a copy of {@code args} with exactly {@code records}, in order. With no records the
   * result is a template that can be passed as {@code args} later.
   *
   * @throws IllegalArgumentException if {@code records} exceed {@link #countFitting}, or a wrapper
   *     rejects them
   */
  public @Nullable Object[] withRecords(@Nullable Object[] args, @Nullable Object[] records) {
    @Nullable Object[] newArgs = args.clone();
    try {
      newArgs[parameterIndex] = copyWithRecords(args[parameterIndex], 0, records);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          "Cannot build argument " + parameterIndex + " with " + records.length + " records", e);
    }
    return newArgs;
  }

  private @Nullable Object copyWithRecords(
      @Nullable Object value, int depth, @Nullable Object[] records)
      throws ReflectiveOperationException {
    return depth == wrappers.length
        ? container.withRecords(value, records)
        : wrappers[depth].copyWithContent(
            Objects.requireNonNull(value),
            copyWithRecords(wrappers[depth].getContent(value), depth + 1, records));
  }

  /** Returns the records' collection or array, or the single record. */
  private @Nullable Object unwrap(@Nullable Object[] args) {
    Object value = args[parameterIndex];
    for (Wrapper wrapper : wrappers) {
      value = wrapper.getContent(value);
    }
    return value;
  }

  /** Returns true if {@link #getExtraArguments} can be non-empty. */
  public boolean hasExtraArguments() {
    return parameterCount > 1 || wrappers.length > 0;
  }

  /**
   * Returns the other arguments, then the wrappers' other fields or keys and values, in a stable
   * order.
   */
  public List<@Nullable Object> getExtraArguments(@Nullable Object[] args) {
    List<@Nullable Object> extraArguments = new ArrayList<>();
    for (int i = 0; i < args.length; i++) {
      if (i != parameterIndex) {
        extraArguments.add(args[i]);
      }
    }
    Object value = args[parameterIndex];
    for (int depth = 0; depth < wrappers.length && value != null; depth++) {
      wrappers[depth].collectExtraValues(value, extraArguments);
      value = wrappers[depth].getContent(value);
    }
    return extraArguments;
  }

  /** Returns false for a collection class whose copy could lack state other than its records. */
  public boolean hasStandardContainer(@Nullable Object[] args) {
    return container.isStandard(Objects.requireNonNull(unwrap(args)));
  }

  /** Replaces the records in the caller's collection or array, as the writer did in a copy. */
  public void replaceRecords(@Nullable Object[] args, @Nullable Object[] records) {
    try {
      container.replaceRecords(Objects.requireNonNull(unwrap(args)), records);
    } catch (UnsupportedOperationException _) {
      // The writer could not have changed an unmodifiable collection either.
    }
  }

  /** Assigns the wrapper fields that the writer changed in {@code copiedArgs} to {@code args}. */
  public void copyWrapperFields(@Nullable Object[] copiedArgs, @Nullable Object[] args)
      throws ReflectiveOperationException {
    Object copy = copiedArgs[parameterIndex];
    Object original = args[parameterIndex];
    for (int depth = 0; depth < wrappers.length && copy != null && original != null; depth++) {
      wrappers[depth].copyExtraValues(copy, original);
      copy = wrappers[depth].getContent(copy);
      original = wrappers[depth].getContent(original);
    }
  }

  /** Clears the caller's collection, or fills its array with null, as some writers do. */
  public void clear(@Nullable Object[] args) {
    if (size(args) > 0) {
      try {
        container.clear(Objects.requireNonNull(unwrap(args)));
      } catch (UnsupportedOperationException _) {
        // The writer could not have cleared an unmodifiable collection either.
      }
    }
  }
}
