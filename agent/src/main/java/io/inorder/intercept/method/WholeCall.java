package io.inorder.intercept.method;

import io.inorder.config.Mode;
import io.inorder.delivery.RecordOrder;
import io.inorder.delivery.StreamKey;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.WriteTurn;
import io.inorder.intercept.method.async.SpringTransactions;
import io.inorder.jvm.BestEffort;
import io.inorder.order.Watermark;
import io.inorder.record.BatchAccessor;
import java.sql.Connection;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A method call that is written in one piece. If its batch is sorted, the writer gets a copy, and
 * its result, exception and changes to the batch are mapped back to the caller's order.
 */
final class WholeCall implements WriteCall {
  private final MethodCall call;
  private final @Nullable Object[] args;
  private final @Nullable Permutation permutation;
  private final @Nullable Object[] records;
  private final long[] timestamps;
  private final long[] sequences;
  private final int @Nullable [] lanes;
  private final @Nullable SpringTransactions springTransaction;
  private final boolean inTransaction;

  WholeCall(MethodCall call, Mode mode) {
    this.call = call;
    long[] inputTimestamps = call.getTimestamps();
    if (mode != Mode.OBSERVE
        && !isSorted(inputTimestamps)
        && !call.hasAmbiguousTimestamp()
        && call.binding.getSortPolicy().canSort(call.args, /* isRequested= */ mode == Mode.SORT)) {
      int[] order = RecordOrder.sortIndexes(inputTimestamps, call.getSequences());
      call.selectRecords(order);
      permutation = new Permutation(order, call.inputRecords);
      args = call.binding.getAccessor().withRecords(call.args, call.getRecords());
    } else {
      permutation = null;
      args = call.args;
    }
    records = call.getRecords();
    timestamps = call.getTimestamps();
    sequences = call.getSequences();
    lanes = call.getLanes();
    SpringTransactions spring = call.binding.getSpringTransactions();
    springTransaction = spring != null && spring.isActive() ? spring : null;
    inTransaction =
        springTransaction != null
            || (args.length > 1 && Arrays.stream(args).anyMatch(Connection.class::isInstance));
  }

  /**
   * Returns false if the end of the caller's transaction is unknown, so that the turn is still the
   * caller's.
   */
  boolean releaseAfterTransaction(WriteTurn turn) {
    if (springTransaction == null || !springTransaction.isActive()) {
      return false;
    }
    springTransaction.releaseOnCompletion(turn);
    return true;
  }

  @Override
  public StreamKey getStreamKey() {
    return call.getStreamKey();
  }

  @Override
  public @Nullable Object[] getRecords() {
    return records;
  }

  @Override
  public long[] getTimestamps() {
    return timestamps;
  }

  @Override
  public long[] getSequences() {
    return sequences;
  }

  @Override
  public long[] getInputTimestamps() {
    return call.getInputTimestamps();
  }

  @Override
  public int @Nullable [] getLanes() {
    return lanes;
  }

  @Override
  public boolean isInTransaction() {
    return inTransaction;
  }

  @Override
  public @Nullable Object invoke() throws Throwable {
    Object result;
    try {
      result = call.invokeAndComplete(args);
    } catch (Throwable thrown) {
      if (permutation != null) {
        BestEffort.run(
            "restore the order of update counts", () -> permutation.restoreUpdateCounts(thrown));
      }
      throw thrown;
    } finally {
      if (permutation != null) {
        BestEffort.run(
            "apply a writer's changes to its caller's batch", () -> copyChangesBack(permutation));
      }
    }
    call.binding.getSortPolicy().checkResult(result, records.length);
    return permutation == null ? result : restoreResult(result, permutation);
  }

  @SuppressWarnings("ReferenceEquality") // A writer may return its own argument.
  private @Nullable Object restoreResult(@Nullable Object result, Permutation applied) {
    for (int i = 0; i < args.length; i++) {
      if (result == args[i]) {
        return call.args[i];
      }
    }
    return applied.restoreResult(result);
  }

  private void copyChangesBack(Permutation applied) throws ReflectiveOperationException {
    BatchAccessor accessor = call.binding.getAccessor();
    accessor.copyWrapperFields(args, call.args);
    @Nullable Object[] changed = applied.restoreChangedBatch(accessor.getRecords(args));
    if (changed != null) {
      accessor.replaceRecords(call.args, changed);
    }
  }

  /** Ignores records without a timestamp. */
  private static boolean isSorted(long[] timestamps) {
    long previous = Long.MIN_VALUE;
    for (long timestamp : timestamps) {
      if (timestamp != Watermark.UNREADABLE && timestamp < previous) {
        return false;
      }
      previous = Math.max(previous, timestamp);
    }
    return true;
  }
}
