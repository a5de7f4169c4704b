package io.inorder.intercept.method;

import io.inorder.config.MethodRef;
import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.StreamKey;
import io.inorder.intercept.method.async.SpringTransactions;
import io.inorder.intercept.method.codec.RecordCodec;
import io.inorder.intercept.method.eligibility.DeferralPolicy;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import io.inorder.passthrough.PassThroughReason;
import io.inorder.record.BatchAccessor;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A writer method under one configuration, with the accessor of its records. Thread-safe. */
final class WriterBinding {
  /** Whether a call was eligible for deferral. */
  volatile boolean eligible;

  private final WriterMethod writer;
  private final PipelineConfig config;
  private final BatchAccessor accessor;
  private final ClassLoader loader;
  private final SortPolicy sortPolicy;
  private final @Nullable SpringTransactions springTransactions;
  private volatile @Nullable RecordCodec codec;
  private volatile @Nullable Deferral deferral;
  private volatile @Nullable PassThroughCause passThroughCause;
  private volatile @Nullable LateWriter lateWriter;
  private volatile boolean calledUnderMonitor;
  private volatile boolean clearsBatch;
  private volatile @Nullable Signature lastSignature;

  private record Signature(String storeId, String text) {}

  /**
   * The state that only deferred delivery requires.
   *
   * @param template the arguments with an empty batch
   */
  @SuppressWarnings("ArrayRecordComponent") // Never modified or compared.
  record Deferral(DeferralPolicy policy, @Nullable Object[] template) {}

  private WriterBinding(
      WriterMethod writer, PipelineConfig config, BatchAccessor accessor, ClassLoader loader) {
    this.writer = writer;
    this.config = config;
    this.accessor = accessor;
    this.loader = loader;
    this.sortPolicy = new SortPolicy(writer.method(), config, accessor);
    this.springTransactions = SpringTransactions.find(loader);
  }

  /** Returns null if {@code args} contain no record from which to resolve the accessor. */
  static @Nullable WriterBinding of(
      WriterMethod writer, PipelineConfig config, @Nullable Object[] args)
      throws PassThroughException {
    BatchAccessor accessor = BatchAccessor.of(writer.method(), config, args).orElse(null);
    return accessor == null || accessor.size(args) == 0
        ? null
        : new WriterBinding(
            writer, config, accessor, selectLoader(writer, accessor.getRecords(args)[0]));
  }

  /**
   * Returns the most specific loader, because a library's writer may take the application's
   * records.
   */
  @SuppressWarnings("ReferenceEquality") // Class loaders are compared by identity.
  private static ClassLoader selectLoader(WriterMethod writer, @Nullable Object record) {
    ClassLoader selected = writer.method().getDeclaringClass().getClassLoader();
    ClassLoader[] candidates = {
      record == null ? null : record.getClass().getClassLoader(),
      Thread.currentThread().getContextClassLoader()
    };
    for (ClassLoader candidate : candidates) {
      ClassLoader ancestor = candidate;
      while (ancestor != null && ancestor != selected) {
        ancestor = ancestor.getParent();
      }
      selected = ancestor == selected ? candidate : selected;
    }
    return selected == null ? ClassLoader.getSystemClassLoader() : selected;
  }

  WriterMethod getWriter() {
    return writer;
  }

  BatchAccessor getAccessor() {
    return accessor;
  }

  ClassLoader getLoader() {
    return loader;
  }

  RecordCodec getCodec() {
    RecordCodec existing = codec;
    return existing != null ? existing : createCodec();
  }

  private synchronized RecordCodec createCodec() {
    RecordCodec result = codec;
    if (result == null) {
      result = new RecordCodec(loader);
      codec = result;
    }
    return result;
  }

  /** Returns null without {@code late-writer}. */
  @Nullable LateWriter findLateWriter(Class<?> receiverType) throws PassThroughException {
    MethodRef name = config.get(PipelineKeys.LATE_WRITER).orElse(null);
    LateWriter found = lateWriter;
    if (name != null && (found == null || !found.isApplicableTo(receiverType))) {
      found = LateWriter.find(name, writer.method(), receiverType);
      lateWriter = found;
    }
    return found;
  }

  Deferral getOrCreateDeferral(@Nullable Object[] args) throws PassThroughException {
    Deferral result = deferral;
    return result != null ? result : createDeferral(args);
  }

  /** Returns null before the first {@link #getOrCreateDeferral}. */
  @Nullable Deferral getDeferral() {
    return deferral;
  }

  private synchronized Deferral createDeferral(@Nullable Object[] args)
      throws PassThroughException {
    PassThroughException.throwIfPresent(passThroughCause);
    Deferral result = deferral;
    if (result == null) {
      try {
        var policy = new DeferralPolicy(writer.method(), config, loader, getCodec());
        result = new Deferral(policy, accessor.withRecords(args, new Object[0]));
      } catch (PassThroughException e) {
        passThroughCause = e.getPassThroughCause();
        throw e;
      } catch (IllegalArgumentException e) {
        throw new PassThroughException(
            PassThroughReason.SHAPE.withDetail("its argument cannot be built without records"));
      }
      deferral = result;
    }
    return result;
  }

  String getSignature(String storeId) {
    Signature last = lastSignature;
    if (last == null || !last.storeId.equals(storeId)) {
      last = new Signature(storeId, StreamKey.qualifySignature(writer.signature(), storeId));
      lastSignature = last;
    }
    return last.text;
  }

  SortPolicy getSortPolicy() {
    return sortPolicy;
  }

  @Nullable SpringTransactions getSpringTransactions() {
    return springTransactions;
  }

  /** Whether {@code mode = order} defers this writer's calls. */
  boolean mayDefer() {
    return config.isDeferred();
  }

  /**
   * Records whether the caller holds the monitor of {@code owner}, which a write may then require.
   */
  void detectMonitor(Object owner) {
    if (!calledUnderMonitor && Thread.holdsLock(owner)) {
      calledUnderMonitor = true;
    }
  }

  boolean isCalledUnderMonitor() {
    return calledUnderMonitor;
  }

  /** Records and returns whether the writer has cleared the batch in {@code args}. */
  boolean detectClearedBatch(@Nullable Object[] args, @Nullable Object[] records) {
    @Nullable Object[] remaining = accessor.getRecords(args);
    boolean cleared =
        Arrays.stream(remaining).allMatch(Objects::isNull)
            && (remaining.length == 0 || Arrays.stream(records).anyMatch(Objects::nonNull));
    clearsBatch = cleared;
    return cleared;
  }

  /** Clears the caller's batch if the writer would have, or the caller would submit it again. */
  void clearBatchIfWriterClears(@Nullable Object[] args) {
    if (clearsBatch) {
      accessor.clear(args);
    }
  }
}
