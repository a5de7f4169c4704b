package io.inorder.runtime;

import io.inorder.config.Mode;
import io.inorder.delivery.deferred.DeferredDelivery;
import io.inorder.delivery.deferred.SourceState;
import io.inorder.intercept.method.MethodCallFactory;
import io.inorder.passthrough.PassThroughReason;
import io.inorder.record.TimestampExtractor;
import io.inorder.source.AcknowledgmentTracker;
import io.inorder.source.ProgressTracker;

/** Connects a message source to the current components of a {@link Pipeline}. Thread-safe. */
final class PipelineSourceCoordinator implements ProgressTracker, AcknowledgmentTracker {
  private final Pipeline pipeline;
  private final SourceState source;

  PipelineSourceCoordinator(Pipeline pipeline, SourceState source) {
    this.pipeline = pipeline;
    this.source = source;
  }

  private DeferredDelivery getDeferred() {
    return pipeline.getComponents().deferred;
  }

  @Override
  public Mode getMode() {
    return pipeline.getMode();
  }

  @Override
  public long readTimestamp(Object candidate) {
    TimestampExtractor timestamps = pipeline.getComponents().timestamps;
    return timestamps == null ? TimestampExtractor.UNREADABLE : timestamps.readSilently(candidate);
  }

  @Override
  public void registerInFlight(Object[] records, long[] timestamps, long[] sequences, int count) {
    PipelineComponents components = pipeline.getComponents();
    if (components.enqueues != null && getMode() == Mode.ORDER) {
      MethodCallFactory calls = components.calls;
      components.enqueues.registerInFlight(
          records, timestamps, sequences, count, calls == null ? _ -> {} : calls::addSourceType);
    }
  }

  @Override
  public void setSourceWatermark(Object sourceKey, long timestamp) {
    pipeline.getComponents().upstream.setSourceWatermark(sourceKey, timestamp);
  }

  @Override
  public long getMaxArrivedTimestamp() {
    return getDeferred().getMaxArrivedTimestamp();
  }

  @Override
  public long getMaxWrittenTimestamp() {
    return getDeferred().getMaxWrittenTimestamp();
  }

  @Override
  public void resetWatermarks() {
    getDeferred().resetWatermarks();
  }

  @Override
  public long getLastCallNumber() {
    return getDeferred().getLastCallNumber();
  }

  @Override
  public boolean isWrittenThrough(long callNumber) {
    return getDeferred().isWrittenThrough(callNumber);
  }

  @Override
  public boolean isBlocked() {
    return source.isBlocked();
  }

  @Override
  public boolean drain() {
    return pipeline.drain();
  }

  @Override
  public void markPollingThread() {
    source.markPollingThread();
  }

  @Override
  public void setCommitsDeferred(boolean deferred) {
    source.setCommitsDeferred(deferred);
  }

  @Override
  public void disableDeferral(String reason) {
    source.disableDeferral(PassThroughReason.BROKER.withDetail(reason));
  }
}
