package io.inorder.intercept.method;

import static java.util.Objects.requireNonNull;

import io.inorder.delivery.StreamKey;
import io.inorder.delivery.WriteCall;
import io.inorder.intercept.method.eligibility.DeferralPolicy;
import io.inorder.intercept.method.eligibility.ResultMerger;
import io.inorder.intercept.method.eligibility.ThreadLocalDetector;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.record.BatchAccessor;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of a writer method. It writes all records in the caller's order, unless a
 * <i>selection</i> of them was made: by sorting, or as the remainder after a probe.
 */
abstract class MethodCall implements WriteCall {
  final WriterBinding binding;
  final ReceiverReference receiver;
  final Object owner;
  final @Nullable Object[] args;
  final @Nullable Object[] inputRecords;

  private final long[] inputTimestamps;
  private final long[] inputSequences;
  private @Nullable Selection selection;

  /** The results of the partial writes on this thread. */
  private @Nullable ResultMerger partialResults;

  private @Nullable Object lastResult;
  private @Nullable Throwable writerException;
  private boolean complete;
  private boolean detectsThreadLocals;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Selection(
      int[] indexes, @Nullable Object[] records, long[] timestamps, long[] sequences) {}

  MethodCall(
      WriterBinding binding,
      ReceiverReference receiver,
      Object owner,
      @Nullable Object[] args,
      @Nullable Object[] records,
      long[] timestamps,
      long[] sequences) {
    this.binding = binding;
    this.receiver = receiver;
    this.owner = owner;
    this.args = args;
    this.inputRecords = records;
    this.inputTimestamps = timestamps;
    this.inputSequences = sequences;
  }

  /** Only scalar extra arguments separate streams here, because the key is retained. */
  @Override
  public StreamKey getStreamKey() {
    return createStreamKey(
        binding.getAccessor().hasExtraArguments()
            ? DeferralPolicy.filterScalars(getExtraArguments())
            : null);
  }

  /** Counts and logs a call that is written without ordering. */
  abstract void onPassThrough(PassThroughCause cause);

  /** Whether the caller's order may be more accurate than that of the timestamps. */
  abstract boolean hasAmbiguousTimestamp();

  StreamKey createStreamKey(@Nullable Object values) {
    String storeId = binding.mayDefer() ? receiver.getStoreId(owner) : "";
    return new StreamKey(binding.getSignature(storeId), receiver.number, values);
  }

  List<@Nullable Object> getExtraArguments() {
    BatchAccessor accessor = binding.getAccessor();
    return accessor.hasExtraArguments() ? accessor.getExtraArguments(args) : List.of();
  }

  @Override
  public @Nullable Object[] getRecords() {
    return selection == null ? inputRecords : selection.records;
  }

  @Override
  public long[] getTimestamps() {
    return selection == null ? inputTimestamps : selection.timestamps;
  }

  @Override
  public long[] getSequences() {
    return selection == null ? inputSequences : selection.sequences;
  }

  @Override
  public long[] getInputTimestamps() {
    return inputTimestamps;
  }

  void selectRecords(int[] indexes) {
    selection =
        new Selection(
            indexes,
            getRecordsAt(indexes),
            Arrays.stream(indexes).mapToLong(i -> inputTimestamps[i]).toArray(),
            Arrays.stream(indexes).mapToLong(i -> inputSequences[i]).toArray());
  }

  @Nullable Object[] getRecordsAt(int[] indexes) {
    return Arrays.stream(indexes).mapToObj(i -> inputRecords[i]).toArray();
  }

  /**
   * Makes {@link #invoke} record the thread-locals that the writer sets, as on a thread's first
   * call.
   */
  void detectThreadLocals() {
    detectsThreadLocals = true;
  }

  @Override
  public @Nullable Object invoke() throws Throwable {
    Selection selected = selection;
    if (selected == null) {
      return invokeAndComplete(args);
    }
    if (selected.indexes.length > 0) {
      @Nullable Object[] records = getRecordsAt(selected.indexes);
      @Nullable Object[] selectedArgs = binding.getAccessor().withRecords(args, records);
      addPartialResult(selected.indexes, invokeAndComplete(selectedArgs));
      binding.detectClearedBatch(selectedArgs, records);
    }
    binding.clearBatchIfWriterClears(args);
    return mergeResults();
  }

  @Nullable Object invokeAndComplete(@Nullable Object[] writerArgs) throws Throwable {
    ThreadLocalDetector.Snapshot threadLocals =
        binding.mayDefer()
                && (detectsThreadLocals || !ThreadLocalDetector.hasSnapshotOnCurrentThread())
            ? ThreadLocalDetector.takeSnapshot()
            : null;
    Object result = complete(invokeWriter(writerArgs));
    if (threadLocals != null) {
      threadLocals.recordWriterChanges();
    }
    return result;
  }

  @Nullable Object invokeWriter(@Nullable Object[] writerArgs) throws Throwable {
    try {
      return binding.getWriter().invoke(owner, writerArgs);
    } catch (Throwable thrown) {
      writerException = thrown;
      throw thrown;
    }
  }

  /** Records that no record may be written again, and returns {@code result}. */
  @Nullable Object complete(@Nullable Object result) {
    complete = true;
    lastResult = result;
    return result;
  }

  void addPartialResult(int[] indexes, @Nullable Object result) {
    if (partialResults == null) {
      partialResults = new ResultMerger();
    }
    partialResults.add(indexes, result);
    lastResult = result;
  }

  boolean hasResultsForAllRecords() {
    return partialResults != null && partialResults.getRecordCount() == inputRecords.length;
  }

  /** Returns the result that one write in the caller's order would have had. */
  @Nullable Object mergeResults() {
    return requireNonNull(partialResults)
        .merge(binding.getWriter().method().getReturnType(), inputRecords.length);
  }

  @SuppressWarnings("ReferenceEquality")
  boolean wasThrownByWriter(Throwable exception) {
    return exception == writerException;
  }

  /** Whether any record has been written or buffered. */
  boolean hasProgress() {
    return complete || partialResults != null;
  }

  /**
   * Writes the remaining records with as little agent code as possible. Requires {@link
   * #hasProgress}.
   */
  @Nullable Object completeAfterAgentFault() throws Throwable {
    return complete || getRecords().length == 0
        ? lastResult
        : invokeWriter(binding.getAccessor().withRecords(args, getRecords()));
  }
}
