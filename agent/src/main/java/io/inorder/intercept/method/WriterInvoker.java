package io.inorder.intercept.method;

import static java.util.Objects.requireNonNull;

import io.inorder.delivery.StreamKey;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.delivery.deferred.buffer.CommitTracker;
import io.inorder.delivery.deferred.buffer.WriteFailure;
import io.inorder.delivery.deferred.journal.SerializedValues;
import io.inorder.intercept.method.codec.CodecException;
import io.inorder.intercept.method.eligibility.DeferralPolicy;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import io.inorder.passthrough.PassThroughReason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call without its records, from which the writer can be invoked later on any thread. Immutable.
 */
final class WriterInvoker implements BatchSink {
  private static final PassThroughCause SHORT_COUNT =
      PassThroughReason.RESULT.withDetail(
          "the writer returned a count below the number of its records");

  private final WriterBinding binding;
  private final WriterBinding.Deferral deferral;
  private final Object owner;
  private final @Nullable SerializedValues context;
  private final @Nullable Object[] template;
  private final List<@Nullable Object> carried;
  private final @Nullable LateWriter lateWriter;
  private final @Nullable ClassLoader contextLoader;

  private WriterInvoker(
      WriterBinding binding,
      Object owner,
      @Nullable SerializedValues context,
      @Nullable ClassLoader contextLoader)
      throws PassThroughException, CodecException {
    this.binding = binding;
    this.deferral = requireNonNull(binding.getDeferral());
    this.owner = owner;
    this.context = context;
    this.contextLoader = contextLoader;
    int parameterCount = deferral.template().length;
    @Nullable Object[] values =
        context == null ? deferral.template() : binding.getCodec().decode(context);
    if (values.length != parameterCount + deferral.policy().getPropagator().size()) {
      throw new PassThroughException(
          PassThroughReason.CONFIGURATION.withDetail(
              "carry has changed since the call was stored"));
    }
    this.template = Arrays.copyOf(values, parameterCount);
    this.carried = Arrays.asList(values).subList(parameterCount, values.length);
    this.lateWriter =
        binding.findLateWriter(owner instanceof Class<?> type ? type : owner.getClass());
  }

  /** Creates the invoker for the current thread's call, with copies of its extra arguments. */
  static WriterInvoker ofCall(
      WriterBinding binding, Object owner, @Nullable Object[] args, List<@Nullable Object> carried)
      throws PassThroughException, CodecException {

    SerializedValues context = null;
    if (binding.getAccessor().hasExtraArguments() || !carried.isEmpty()) {
      var values =
          new ArrayList<>(Arrays.asList(binding.getAccessor().withRecords(args, new Object[0])));
      values.addAll(carried);
      context = binding.getCodec().encode(values.toArray());
    }
    return new WriterInvoker(
        binding, owner, context, Thread.currentThread().getContextClassLoader());
  }

  /** Creates the invoker for a call that was stored with {@code context}. */
  static WriterInvoker ofStored(
      WriterBinding binding, Object owner, @Nullable SerializedValues context)
      throws PassThroughException, CodecException {
    return new WriterInvoker(binding, owner, context, binding.getLoader());
  }

  @SuppressWarnings("ReferenceEquality") // Both are compared by identity.
  boolean isFor(WriterBinding otherBinding, Object otherOwner) {
    return binding == otherBinding && owner == otherOwner;
  }

  private DeferralPolicy getPolicy() {
    return deferral.policy();
  }

  List<@Nullable Object> getExtraArguments() {
    return binding.getAccessor().getExtraArguments(template);
  }

  /** Returns the {@link StreamKey#values} of this invoker's stream. */
  @Nullable Object encodeStreamValues() throws CodecException {
    return getPolicy().encodeContext(getExtraArguments(), carried);
  }

  @Override
  public Object getOwner() {
    return owner;
  }

  @Override
  public @Nullable SerializedValues getContext() {
    return context;
  }

  @Override
  public SerializedValues encode(@Nullable Object[] records) throws IOException {
    try {
      return binding.getCodec().encode(records);
    } catch (CodecException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public boolean hasLateTarget() {
    return lateWriter != null;
  }

  @Override
  public boolean needsMonitor() {
    return binding.isCalledUnderMonitor();
  }

  @Override
  public boolean acceptsCurrentThread() {
    return getPolicy().checkThread() == null;
  }

  @Override
  public boolean isInTransaction() {
    return getPolicy().getTransactionDetector().check() != null;
  }

  @Override
  public int getMaxBatchSize() {
    return binding.getAccessor().isSingleRecord() ? 1 : Integer.MAX_VALUE;
  }

  @Override
  public int countFitting(@Nullable Object[] records) {
    try {
      return binding.getAccessor().countFitting(records);
    } catch (RuntimeException | Error e) {
      // A record's own code threw. Its write will fail too, and must not include other records.
      return 1;
    }
  }

  @Override
  public @Nullable WriteFailure write(
      @Nullable Object[] records, boolean late, CommitTracker commits) {
    Thread thread = Thread.currentThread();
    ClassLoader previousLoader = thread.getContextClassLoader();

    try {
      thread.setContextClassLoader(contextLoader);
      return getPolicy()
          .getPropagator()
          .<@Nullable WriteFailure>callWith(carried, () -> invokeWriter(records, late));
    } catch (Throwable thrown) {
      return WriteFailure.of(thrown);
    } finally {

      thread.setContextClassLoader(previousLoader);
    }
  }

  private @Nullable WriteFailure invokeWriter(@Nullable Object[] records, boolean late)
      throws Throwable {
    @Nullable Object[] args = binding.getAccessor().withRecords(template, records);
    Object result;
    if (late && lateWriter != null) {
      result = lateWriter.invoke(owner, args, records);
      if (lateWriter.getReturnType() != binding.getWriter().method().getReturnType()) {
        return null;
      }
    } else {
      result = binding.getWriter().invoke(owner, args);
    }
    return switch (getPolicy().getReturnValuePolicy().classifyResult(result, records.length)) {
      case WRITTEN -> null;
      case FAILED -> new WriteFailure("the writer's result reports a failure", true);
      case PARTIAL -> {
        getPolicy().disableDeferral(SHORT_COUNT);
        yield new WriteFailure(
            "the writer counted fewer rows than records; some may be stored", false);
      }
    };
  }
}
