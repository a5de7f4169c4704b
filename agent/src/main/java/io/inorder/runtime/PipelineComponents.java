package io.inorder.runtime;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.EnqueueListener;
import io.inorder.delivery.ObservingDelivery;
import io.inorder.delivery.PassThroughReporter;
import io.inorder.delivery.ReentrancyGuard;
import io.inorder.delivery.UpstreamTracker;
import io.inorder.delivery.deferred.DeferredDelivery;
import io.inorder.delivery.deferred.SinkResolver;
import io.inorder.delivery.deferred.SourceState;
import io.inorder.delivery.deferred.buffer.BufferSettings;
import io.inorder.delivery.synchronous.SynchronousDelivery;
import io.inorder.intercept.jdbc.TablePipeline;
import io.inorder.intercept.jdbc.deferred.DeferredTables;
import io.inorder.intercept.jdbc.deferred.TableSinks;
import io.inorder.intercept.method.MethodCallFactory;
import io.inorder.metrics.PipelineStats;
import io.inorder.order.Window;
import io.inorder.record.TimestampExtractor;
import io.inorder.sequence.SequenceGenerator;
import org.jspecify.annotations.Nullable;

/** The collaborators of a {@link Pipeline} under one configuration. A reload replaces them all. */
final class PipelineComponents {
  final PipelineConfig config;
  final UpstreamTracker upstream;
  final ObservingDelivery observing;
  final DeferredDelivery deferred;

  /** Null without {@code timestamp}. */
  final @Nullable TimestampExtractor timestamps;

  /** Null without {@code writer}. */
  final @Nullable MethodCallFactory calls;

  /** Null without {@code table}. */
  final @Nullable TablePipeline tables;

  /** Null without {@code table}. */
  final @Nullable DeferredTables deferredTables;

  /** Empty without {@code table}. */
  final TableStreams tableStreams;

  /** Null without {@code writer} or {@code table}. */
  final @Nullable EnqueueListener enqueues;

  private final AgentServices services;
  private boolean codecWarmedUp;

  PipelineComponents(
      PipelineConfig config,
      AgentServices services,
      SourceState source,
      ReentrancyGuard reentrancyGuard,
      PipelineStats stats) {
    this.config = config;
    this.services = services;
    boolean hasSource = !config.get(PipelineKeys.KAFKA_TOPICS).isEmpty();
    var settings = BufferSettings.of(config, services.getHeapBudgetBytes(), hasSource);
    boolean hasTables = !config.get(PipelineKeys.TABLE).isEmpty();
    upstream =
        config.isDeferred()
            ? new UpstreamTracker(settings.maxWindowNanos(), settings.maxBytes(), hasSource)
            : SynchronousDelivery.createUpstreamTracker(config, settings.maxBytes());
    observing = new ObservingDelivery(settings.createWindow(Window.INITIAL_WINDOW_NANOS), stats);
    timestamps =
        config.get(PipelineKeys.TIMESTAMP).isEmpty() ? null : new TimestampExtractor(config);
    tableStreams =
        new TableStreams(
            config, stats, upstream, () -> settings.createWindow(Window.INITIAL_WINDOW_NANOS));
    tables = hasTables ? new TablePipeline(config, tableStreams) : null;
    if (timestamps == null || config.get(PipelineKeys.WRITER).isEmpty()) {
      calls = null;
    } else {
      SequenceGenerator sequences = services.getSequences();
      calls =
          new MethodCallFactory(
              config,
              timestamps,
              sequences,
              services,
              new PassThroughReporter(config.getName(), stats));
    }
    enqueues =
        timestamps == null || (calls == null && !hasTables)
            ? null
            : new EnqueueListener(
                config.getName(), timestamps, services.getSequences()::next, upstream);
    TableSinks tableSinks = tables == null ? null : new TableSinks(config, tables);
    SinkResolver sinks =
        calls != null ? calls.getSinkResolver() : tableSinks != null ? tableSinks : (_, _) -> null;
    deferred =
        new DeferredDelivery(
            config, settings, upstream, source, sinks, reentrancyGuard, stats, services);
    deferredTables =
        tableSinks == null
            ? null
            : new DeferredTables(
                tableSinks, deferred, reentrancyGuard, services.getSequences(), stats);
  }

  /**
   * Called from the agent's own thread, because a delay in the first enqueue would cause disorder.
   */
  void warmUpCodecOnce() {
    Class<?> recordType = enqueues == null ? null : enqueues.getRecordType();
    if (recordType != null && calls != null && config.isDeferred() && !codecWarmedUp) {
      codecWarmedUp = true;
      services.warmUpCodec(recordType);
    }
  }

  /** Whether the pipeline has a writer or a table. */
  boolean hasDestination() {
    return calls != null || tables != null;
  }

  void closeConnections() {
    if (deferredTables != null) {
      deferredTables.closeConnections();
    }
  }
}
