package io.inorder.intercept.method.eligibility;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.deferred.journal.SerializedValues;
import io.inorder.intercept.method.codec.CodecException;
import io.inorder.intercept.method.codec.RecordCodec;
import io.inorder.jvm.ClassValues;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import io.inorder.passthrough.PassThroughReason;
import io.inorder.record.ObjectGraph;
import io.inorder.record.SignatureRules;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a writer's calls may be deferred, from its signature, the probe's result and
 * per-call checks. Thread-safe.
 */
public final class DeferralPolicy {
  private static final ClassValue<Boolean> IS_HANDLE = ClassValues.of(SignatureRules::isHandle);

  private final ReturnValuePolicy returnValuePolicy;
  private final ThreadLocalPropagator propagator;
  private final TransactionDetector transactionDetector;
  private final RecordCodec codec;
  private final Set<String> ignoredReaders;
  private final ThreadLocalDetector threadLocalDetector = new ThreadLocalDetector();
  private final BoundArgumentDetector boundArgumentDetector = new BoundArgumentDetector();
  private volatile @Nullable PassThroughCause permanentCause;
  private volatile boolean probed;
  private volatile boolean sawAmbiguousCount;

  public DeferralPolicy(Method writer, PipelineConfig config, ClassLoader loader, RecordCodec codec)
      throws PassThroughException {
    PassThroughException.throwIfPresent(SignatureRules.check(writer, config).orElse(null));
    this.returnValuePolicy = new ReturnValuePolicy(writer.getReturnType(), config, loader);
    this.propagator = new ThreadLocalPropagator(config.get(PipelineKeys.CARRY), loader);
    this.transactionDetector = new TransactionDetector(loader);
    this.codec = codec;
    this.ignoredReaders = Set.copyOf(config.get(PipelineKeys.IGNORE_CONTEXT));
  }

  public ReturnValuePolicy getReturnValuePolicy() {
    return returnValuePolicy;
  }

  public ThreadLocalPropagator getPropagator() {
    return propagator;
  }

  public TransactionDetector getTransactionDetector() {
    return transactionDetector;
  }

  public boolean isProbed() {
    return probed;
  }

  /** Passes all later calls through. */
  public void disableDeferral(PassThroughCause cause) {
    permanentCause = cause;
  }

  /** Throws if deferral is disabled, or if the current thread's state prevents it. */
  public void checkCaller() throws PassThroughException {
    PassThroughException.throwIfPresent(permanentCause);
    PassThroughException.throwIfPresent(checkThread());
    PassThroughException.throwIfPresent(propagator.check());
  }

  /** Returns null if a write on the current thread is equivalent to one on an agent thread. */
  public @Nullable PassThroughCause checkThread() {
    PassThroughCause transactionCause = transactionDetector.check();
    return transactionCause != null ? transactionCause : threadLocalDetector.check();
  }

  /** Throws unless all {@code extraArguments} are values that do not depend on the batch. */
  public void checkExtraArguments(
      List<@Nullable Object> extraArguments, int recordCount, boolean singleRecord)
      throws PassThroughException {
    for (Object argument : extraArguments) {
      if (argument != null
          && !ObjectGraph.isScalar(argument)
          && (IS_HANDLE.get(argument.getClass()) || !codec.isValue(argument))) {
        throw new PassThroughException(
            PassThroughReason.HANDLE.withDetail(
                "an extra argument or wrapper field of type "
                    + argument.getClass().getName()
                    + " is a handle that may be invalid after the call"));
      }
    }
    PassThroughException.throwIfPresent(
        boundArgumentDetector.check(extraArguments, recordCount, /* regrouped= */ !singleRecord));
  }

  /** Returns the part of the stream key that these values form, or null if there are none. */
  public @Nullable SerializedValues encodeContext(
      List<@Nullable Object> extraArguments, List<@Nullable Object> carriedValues)
      throws CodecException {
    return extraArguments.isEmpty() && carriedValues.isEmpty()
        ? null
        : codec.encodeKey(Stream.concat(extraArguments.stream(), carriedValues.stream()).toArray());
  }

  /** Returns the scalar arguments, which form the stream key of a call that is only measured. */
  public static List<@Nullable Object> filterScalars(List<@Nullable Object> extraArguments) {
    return extraArguments.stream().filter(ObjectGraph::isScalar).toList();
  }

  /** Creates a probe for a real call with {@code records}. */
  public Probe newProbe(@Nullable Object[] records) {
    return new Probe(records, ignoredReaders);
  }

  /** Evaluates a probe whose call has returned. Must run on the thread of that call. */
  public void applyProbeResult(
      Probe probe, @Nullable Object result, int recordCount, boolean changedInput) {
    PassThroughCause cause =
        permanentCause != null
            ? permanentCause
            : probe.evaluate(threadLocalDetector, propagator, transactionDetector);
    if (cause == null && changedInput && !returnValuePolicy.isDeclared()) {
      cause =
          PassThroughReason.CHANGES_RECORDS.withDetail(
              "the writer changes its records or arguments, as with generated ids");
    }
    if (cause == null && !returnValuePolicy.acceptProbeResult(result, recordCount)) {
      cause =
          PassThroughReason.RESULT.withDetail(
              "the writer's result contains more than a success status or the record count");
    }
    if (cause != null) {
      permanentCause = cause;
    } else if (returnValuePolicy.isAmbiguous(recordCount) && !sawAmbiguousCount) {
      sawAmbiguousCount = true;
      return;
    }
    probed = true;
  }
}
