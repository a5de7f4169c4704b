package io.inorder.intercept.method;

import io.inorder.delivery.deferred.RecordSnapshot;
import io.inorder.delivery.deferred.WriteProbe;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.intercept.method.codec.RecordCodec;
import io.inorder.intercept.method.eligibility.DeferralPolicy;
import io.inorder.intercept.method.eligibility.Probe;
import io.inorder.intercept.method.eligibility.ThreadLocalDetector;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.record.BatchAccessor;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Observes a writer's first writes, and passes the findings to its {@link DeferralPolicy}. */
final class MethodProbe implements WriteProbe {
  private final MethodCall call;
  private final DeferralPolicy policy;
  private final MethodInstrumentation instrumentation;
  private List<@Nullable Object> originalArguments = List.of();
  private @Nullable Object[] originalRecords = {};

  MethodProbe(MethodCall call, DeferralPolicy policy, MethodInstrumentation instrumentation) {
    this.call = call;
    this.policy = policy;
    this.instrumentation = instrumentation;
  }

  @Override
  public Object getKey() {
    return call.binding;
  }

  @Override
  public boolean isComplete() {
    return policy.isProbed();
  }

  @Override
  public void prepare(RecordSnapshot snapshot, BatchSink sink) {
    originalRecords = snapshot.records();
    originalArguments = ((WriterInvoker) sink).getExtraArguments();
    instrumentation.prepareProbe();
  }

  @Override
  public @Nullable PassThroughCause checkThread() {
    return policy.checkThread();
  }

  @Override
  public @Nullable Failure write(int[] indexes, int[] remainingIndexes) throws Throwable {
    @Nullable Object[] records = call.getRecordsAt(indexes);
    @Nullable Object[] args = call.binding.getAccessor().withRecords(call.args, records);
    Probe events = policy.newProbe(records);
    ThreadLocalDetector.Snapshot threadLocals = ThreadLocalDetector.takeSnapshot();
    Object result;
    instrumentation.startProbe(events);
    try {
      result = call.invokeWriter(args);
    } finally {
      instrumentation.stopProbe();
    }
    PassThroughCause asyncCause = events.checkAsyncSubmission();
    call.addPartialResult(indexes, result);
    call.selectRecords(remainingIndexes);
    if (policy.getReturnValuePolicy().reportsFailure(result)) {
      return new Failure(result);
    }
    threadLocals.recordWriterChanges();
    if (asyncCause != null) {
      policy.disableDeferral(asyncCause);
    }
    policy.applyProbeResult(events, result, indexes.length, hasModifiedInput(indexes, args));
    return null;
  }

  private boolean hasModifiedInput(int[] indexes, @Nullable Object[] args) {
    RecordCodec codec = call.binding.getCodec();
    BatchAccessor accessor = call.binding.getAccessor();
    boolean cleared = call.binding.detectClearedBatch(args, call.getRecordsAt(indexes));
    return (!cleared && accessor.size(args) != indexes.length)
        || !codec.hasEqualState(originalArguments, accessor.getExtraArguments(args))
        || Arrays.stream(indexes)
            .anyMatch(i -> !codec.hasEqualState(originalRecords[i], call.inputRecords[i]));
  }
}
