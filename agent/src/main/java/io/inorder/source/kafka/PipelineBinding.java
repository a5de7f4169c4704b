package io.inorder.source.kafka;

import io.inorder.config.Durability;
import io.inorder.config.Mode;
import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.order.Window;
import io.inorder.source.AcknowledgmentTracker;
import io.inorder.source.ProgressTracker;
import io.inorder.source.SourceCoordinator;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One pipeline with {@code kafka-topics}, shared by all clients in the JVM. Thread-safe. */
public final class PipelineBinding {
  /** How long {@code window = auto} delays the first poll, before any delay has been measured. */
  private static final Duration MAX_AUTO_INITIAL_DELAY = Duration.ofMillis(600);

  private final ProgressTracker progress;
  private final AcknowledgmentTracker acknowledgments;
  private final PartitionWatermarks watermarks;
  private final Map<Object, Boolean> defersByConsumer = new WeakHashMap<>();
  private final Set<String> loggedJournalReasons = new HashSet<>();
  private final Set<String> topics = ConcurrentHashMap.newKeySet();
  private final Object resetLock = new Object();
  private volatile PipelineConfig config;
  private volatile boolean hasPersistentDirectory;
  private volatile boolean deferralDisabled;

  PipelineBinding(PipelineConfig config, SourceCoordinator coordinator) {
    this.config = config;
    this.progress = coordinator.progress();
    this.acknowledgments = coordinator.acknowledgments();
    this.watermarks = new PartitionWatermarks(progress);
  }

  void configure(PipelineConfig next, boolean explicitDirectory) {
    hasPersistentDirectory = explicitDirectory;
    config = next;
    topics.addAll(next.get(PipelineKeys.KAFKA_TOPICS));
    watermarks.setLimits(
        next.get(PipelineKeys.MAX_WINDOW).toNanos(), next.get(PipelineKeys.MAX_BUFFERED));
  }

  public String getName() {
    return config.getName();
  }

  public ProgressTracker getProgress() {
    return progress;
  }

  public AcknowledgmentTracker getAcknowledgments() {
    return acknowledgments;
  }

  public PartitionWatermarks getWatermarks() {
    return watermarks;
  }

  /**
   * Whether {@code topic} was ever bound to this pipeline, since buffered records outlive a reload.
   */
  public boolean hasTopic(String topic) {
    return topics.contains(topic);
  }

  /** False for a pipeline that only adds sequence headers, which ignores consumers. */
  public boolean hasDestination() {
    return config.get(PipelineKeys.WRITER).isPresent() || !config.get(PipelineKeys.TABLE).isEmpty();
  }

  public boolean isEnabled() {
    return progress.getMode() != Mode.OFF;
  }

  public boolean isOrdering() {
    return progress.getMode() == Mode.ORDER && !(deferralDisabled && isDeferred());
  }

  /** Whether the pipeline has {@code delivery = deferred}, in any mode. */
  public boolean isDeferred() {
    return hasDestination() && config.isDeferred();
  }

  /**
   * Whether writer calls now return before their write. Only then may the agent control a consumer.
   */
  public boolean isBuffering() {
    return isOrdering() && isDeferred();
  }

  /** Whether buffered records are durable only through deferred commits. */
  public boolean needsCommits() {
    return isBuffering() && config.getDurability() == Durability.KAFKA;
  }

  /**
   * Only a buffering pipeline gets a watermark, since only then are long polls split to update it.
   */
  public void publishWatermark(long nowNanos) {
    if (isBuffering()) {
      watermarks.publishWatermark(nowNanos);
    } else {
      progress.setSourceWatermark(watermarks, ProgressTracker.UNBOUNDED);
    }
  }

  /**
   * Registers a consumer. The journal is skipped only while every consumer defers its commits.
   *
   * @param journalReason why this consumer cannot defer commits, with the remedy; null if it can
   */
  public synchronized void registerConsumer(Object consumer, @Nullable String journalReason) {
    defersByConsumer.put(consumer, journalReason == null);
    publishDeferralState();
    if (journalReason != null && needsCommits() && loggedJournalReasons.add(journalReason)) {
      LoggerFactory.getLogger("inorder")
          .warn(
              "Pipeline {} stores buffered records in its journal, not in Kafka: {}",
              getName(),
              journalReason);
    }
  }

  /**
   * Registers a consumer that can never defer its commits. Without an explicit {@code dir} the
   * pipeline stops buffering, because the journal might be lost with the JVM after the offsets are
   * committed.
   */
  public void registerNonDeferringConsumer(Object consumer, String reason) {
    if (needsCommits() && !hasPersistentDirectory) {
      disableDeferral("dir is not set, and " + reason);
    }
    registerConsumer(consumer, reason);
  }

  public synchronized void unregisterConsumer(Object consumer) {
    defersByConsumer.remove(consumer);
    publishDeferralState();
  }

  /**
   * Restarts the order if a newly assigned or repositioned partition starts at a late {@code
   * timestamp}. Otherwise its first records would take the late channel, and later ones would
   * overtake them.
   */
  public void restartAt(long timestamp) {
    synchronized (resetLock) {
      if (isBuffering() && timestamp < progress.getMaxWrittenTimestamp()) {
        drainAndResetWatermark();
      }
    }
  }

  /** Writes buffered records early, and resets the watermark so that older records are not late. */
  public void drainAndResetWatermark() {
    if (!isDeferred()) {
      return;
    }
    synchronized (resetLock) {
      acknowledgments.drain();
      watermarks.restartOrder();
    }
  }

  /** Whether the pipeline is about to write its first ordered record. */
  public boolean isBeforeFirstWrite() {
    return isBuffering() && !watermarks.hasWritten();
  }

  /**
   * Returns how long the first poll waits for messages older than its first, which has {@code age}.
   */
  public Duration getInitialDelay(Duration age) {
    Duration window =
        min(config.get(PipelineKeys.MAX_WINDOW), Duration.ofNanos(Window.INITIAL_WINDOW_NANOS));
    return config
        .get(PipelineKeys.WINDOW)
        .map(fixed -> min(fixed, window).minus(age))
        .orElse(min(MAX_AUTO_INITIAL_DELAY, window.minus(age)));
  }

  /**
   * Disables deferral permanently, because offsets are committed in a producer's transaction.
   *
   * @return whether all buffered records are written
   */
  public boolean switchToTransactional() {
    disableDeferral("its offsets are committed in a Kafka transaction, which cannot be deferred");
    return acknowledgments.isFullyWritten()
        || (acknowledgments.drain() && !acknowledgments.isBlocked());
  }

  private static Duration min(Duration a, Duration b) {
    return a.compareTo(b) <= 0 ? a : b;
  }

  private void disableDeferral(String reason) {
    if (!deferralDisabled) {
      deferralDisabled = true;
      acknowledgments.disableDeferral(reason);
    }
  }

  private void publishDeferralState() {
    acknowledgments.setCommitsDeferred(
        !defersByConsumer.isEmpty() && !defersByConsumer.containsValue(false));
  }
}
