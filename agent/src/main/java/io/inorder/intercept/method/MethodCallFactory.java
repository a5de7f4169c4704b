package io.inorder.intercept.method;

import static java.util.Objects.requireNonNull;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.config.ReceiverMode;
import io.inorder.delivery.DeliveryStrategy;
import io.inorder.delivery.PassThroughReporter;
import io.inorder.delivery.StreamKey;
import io.inorder.delivery.deferred.DeferrableCall;
import io.inorder.delivery.deferred.JournalRequirement;
import io.inorder.delivery.deferred.RecordSnapshot;
import io.inorder.delivery.deferred.SinkResolver;
import io.inorder.delivery.deferred.WriteProbe;
import io.inorder.delivery.deferred.buffer.BatchSink;
import io.inorder.intercept.method.codec.CodecException;
import io.inorder.intercept.method.eligibility.DeferralPolicy;
import io.inorder.intercept.method.eligibility.ReturnValuePolicy;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import io.inorder.passthrough.PassThroughReason;
import io.inorder.record.TimestampExtractor;
import io.inorder.sequence.SequenceGenerator;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Creates the calls of a pipeline's writer under one configuration. Thread-safe. */
public final class MethodCallFactory {
  private static final Pattern CHANGING_STATEMENT = Pattern.compile("(?i)\\s*(update|delete)\\s");
  private static final PassThroughCause NOT_AN_INSERT =
      new PassThroughCause(
          PassThroughReason.RESULT,
          "the count of an UPDATE or DELETE is unknown until it is executed");
  private static final PassThroughCause NO_TIMESTAMP =
      new PassThroughCause(
          PassThroughReason.SHAPE, "no record of the call has a readable timestamp");

  private final PipelineConfig config;
  private final TimestampExtractor timestamps;
  private final SequenceGenerator sequences;
  private final MethodInstrumentation instrumentation;
  private final PassThroughReporter reporter;
  private final MethodSinkResolver sinks;
  private final ReceiverRegistry receivers;
  private final RecordKeyReader keys;
  private final RecordCopier copier;
  private final ResourceWatcher resources;

  public MethodCallFactory(
      PipelineConfig config,
      TimestampExtractor timestamps,
      SequenceGenerator sequences,
      MethodInstrumentation instrumentation,
      PassThroughReporter reporter) {
    this.config = config;
    this.timestamps = timestamps;
    this.sequences = sequences;
    this.instrumentation = instrumentation;
    this.reporter = reporter;
    receivers = new ReceiverRegistry(config.get(PipelineKeys.RECEIVERS) == ReceiverMode.SHARED);
    keys = new RecordKeyReader(config);
    sinks = new MethodSinkResolver(config.get(PipelineKeys.WRITER).orElseThrow(), receivers, keys);
    copier = new RecordCopier(config);
    resources = new ResourceWatcher(receivers, sinks, instrumentation);
  }

  public SinkResolver getSinkResolver() {
    return sinks;
  }

  public ResourceWatcher getResourceWatcher() {
    return resources;
  }

  /** Declares that a source creates the records of {@code type}, and never reuses them. */
  public void addSourceType(Class<?> type) {
    copier.addSourceType(type);
  }

  PassThroughReporter getReporter() {
    return reporter;
  }

  /** Whether lanes may use {@code owner}, and the application never calls it concurrently. */
  boolean requiresExclusiveAccess(Object owner) {
    ReceiverReference receiver = receivers.findReceiver(owner);
    return receiver != null && !receiver.isCalledConcurrently();
  }

  @Nullable WriterBinding createBinding(WriterMethod writer, @Nullable Object[] args)
      throws PassThroughException {
    return WriterBinding.of(writer, config, args);
  }

  /** Returns null for an empty batch. The sequences are in arrival order. */
  @Nullable Call createCall(WriterBinding binding, Object owner, @Nullable Object[] args) {
    @Nullable Object[] records = binding.getAccessor().getRecords(args);
    if (records.length == 0) {
      return null;
    }
    binding.detectMonitor(owner);
    long[] recordTimestamps = new long[records.length];
    long[] recordSequences = new long[records.length];
    long firstSequence = sequences.next(records.length);
    for (int i = 0; i < records.length; i++) {
      recordTimestamps[i] = timestamps.read(records[i]);
      recordSequences[i] = firstSequence + i;
    }
    return new Call(binding, owner, args, records, recordTimestamps, recordSequences);
  }

  private static PassThroughException toPassThrough(CodecException exception) {
    return new PassThroughException(
        PassThroughReason.NOT_JOURNALABLE.withDetail(String.valueOf(exception.getMessage())));
  }

  /** Adds what deferred delivery requires. None of that runs under another strategy. */
  final class Call extends MethodCall implements DeferrableCall {
    private List<@Nullable Object> carriedValues = List.of();
    private boolean probing;
    private boolean acknowledged;

    private Call(
        WriterBinding binding,
        Object owner,
        @Nullable Object[] args,
        @Nullable Object[] records,
        long[] timestamps,
        long[] sequences) {
      super(binding, receivers.getOrRegister(owner), owner, args, records, timestamps, sequences);
    }

    @Nullable Object deliver(DeliveryStrategy<? super DeferrableCall> strategy) throws Throwable {
      boolean counted = receiver.enterCall();
      try {

        Object result = strategy.deliver(this);
        if (acknowledged) {
          binding.clearBatchIfWriterClears(args);
        }
        return result;
      } finally {
        if (counted) {
          receiver.exitCall();
        }
      }
    }

    private DeferralPolicy getPolicy() {
      return requireNonNull(binding.getDeferral()).policy();
    }

    @Override
    public int @Nullable [] getLanes() {
      return keys.readLanes(getRecords(), binding);
    }

    @Override
    public StreamKey prepare() throws PassThroughException {
      DeferralPolicy policy = binding.getOrCreateDeferral(args).policy();
      policy.checkCaller();
      List<@Nullable Object> extraArguments = getExtraArguments();
      checkIsInsert(extraArguments);
      policy.checkExtraArguments(
          extraArguments, inputRecords.length, binding.getAccessor().isSingleRecord());
      sinks.registerTarget(binding, receiver);
      carriedValues = policy.getPropagator().captureValues();
      try {
        return createStreamKey(policy.encodeContext(extraArguments, carriedValues));
      } catch (CodecException e) {
        throw toPassThrough(e);
      }
    }

    /**
     * A general method such as {@code JdbcTemplate#update} also runs statements that store no
     * record.
     */
    private void checkIsInsert(List<@Nullable Object> extraArguments) throws PassThroughException {
      for (Object argument : extraArguments) {
        if (argument instanceof String sql && CHANGING_STATEMENT.matcher(sql).lookingAt()) {
          throw new PassThroughException(NOT_AN_INSERT);
        }
      }
      if (getTimestamps()[0] == TimestampExtractor.UNREADABLE
          && config.get(PipelineKeys.LATE_WRITER).isEmpty()
          && Arrays.stream(getTimestamps())
              .allMatch(timestamp -> timestamp == TimestampExtractor.UNREADABLE)) {
        throw new PassThroughException(NO_TIMESTAMP);
      }
    }

    @Override
    public byte @Nullable [] @Nullable [] readIds() throws PassThroughException {
      try {
        return keys.readIds(inputRecords, binding);
      } catch (CodecException e) {
        throw toPassThrough(e);
      }
    }

    @Override
    public @Nullable WriteProbe createProbe() {
      probing = !getPolicy().isProbed();
      return probing ? new MethodProbe(this, getPolicy(), instrumentation) : null;
    }

    @Override
    public BatchSink getSink(@Nullable BatchSink streamSink) throws PassThroughException {
      try {
        return streamSink instanceof WriterInvoker invoker && invoker.isFor(binding, owner)
            ? invoker
            : WriterInvoker.ofCall(binding, owner, args, carriedValues);
      } catch (CodecException e) {
        throw toPassThrough(e);
      }
    }

    @Override
    public RecordSnapshot takeSnapshot(JournalRequirement requirement) throws PassThroughException {
      try {
        return copier.takeSnapshot(inputRecords, binding.getCodec(), requirement);
      } catch (CodecException e) {
        throw toPassThrough(e);
      }
    }

    @Override
    public void beforeBuffering() throws PassThroughException {
      if (probing) {
        getPolicy().checkCaller();
      }
      // Before the receiver's first call returns, because its caller may close a resource at once.
      if (!receiver.resourcesWatched) {
        resources.watchReceiver(receiver, owner, binding, getPolicy().getTransactionDetector());
        getPolicy().checkCaller();
      }
    }

    @Override
    public @Nullable Object acknowledge() {
      acknowledged = true;
      return complete(
          hasResultsForAllRecords()
              ? mergeResults()
              : getPolicy().getReturnValuePolicy().createReturnValue(inputRecords.length));
    }

    @Override
    public void registerSink() throws PassThroughException {
      binding.getOrCreateDeferral(args).policy().checkCaller();
      sinks.registerTarget(binding, receiver);
    }

    @Override
    public void onPassThrough(PassThroughCause cause) {
      reporter.recordPassThrough(binding.getWriter(), cause);
      if (cause.reason() == PassThroughReason.THREAD_CONTEXT) {
        detectThreadLocals();
      }
    }

    @Override
    boolean hasAmbiguousTimestamp() {
      return Arrays.stream(getInputTimestamps()).anyMatch(timestamps::isAmbiguous);
    }

    @Override
    public Object getOwner() {
      return owner;
    }

    @Override
    public boolean isOwnerThreadSafe() {
      return receiver.isCalledConcurrently();
    }

    @Override
    public boolean isFailure(@Nullable Object result) {
      return binding.getDeferral() != null
          && getPolicy().getReturnValuePolicy().classifyResult(result, inputRecords.length)
              == ReturnValuePolicy.Outcome.FAILED;
    }
  }
}
