package io.inorder.runtime;

import io.inorder.config.Mode;
import io.inorder.config.PipelineConfig;
import io.inorder.delivery.CallerThreadDelivery;
import io.inorder.delivery.ObservingDelivery;
import io.inorder.delivery.StreamKey;
import io.inorder.delivery.UpstreamTracker;
import io.inorder.delivery.scheduler.SiblingStreams;
import io.inorder.delivery.synchronous.SynchronousDelivery;
import io.inorder.intercept.jdbc.TablePipeline;
import io.inorder.metrics.Gauges;
import io.inorder.metrics.PipelineStats;
import io.inorder.order.Window;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The deliveries of a {@code table} pipeline, one for each table of each database. Thread-safe. */
final class TableStreams implements TablePipeline.Streams {
  /** Further streams share one delivery, which keeps their order at some cost in concurrency. */
  private static final int MAX_STREAM_COUNT = 4096;

  private static final StreamKey OVERFLOW_KEY = new StreamKey("", 0, null);

  private final Supplier<SynchronousDelivery> synchronousFactory;
  private final Supplier<ObservingDelivery> observingFactory;
  private final Map<StreamKey, SynchronousDelivery> synchronous = new ConcurrentHashMap<>();
  private final Map<StreamKey, ObservingDelivery> observing = new ConcurrentHashMap<>();
  private volatile Mode mode = Mode.OFF;

  TableStreams(
      PipelineConfig config,
      PipelineStats stats,
      UpstreamTracker upstream,
      Supplier<Window> windowFactory) {
    var siblings = new SiblingStreams();
    synchronousFactory = () -> new SynchronousDelivery(config, stats, upstream, siblings);
    observingFactory = () -> new ObservingDelivery(windowFactory.get(), stats);
  }

  @Override
  public Mode getMode() {
    return mode;
  }

  /** Leaving {@code order} ends all waits. */
  void setMode(Mode mode) {
    this.mode = mode;
    if (mode != Mode.ORDER) {
      synchronous.values().forEach(SynchronousDelivery::close);
      synchronous.clear();
    }
  }

  @Override
  public CallerThreadDelivery getDelivery(Mode mode, StreamKey table) {
    return mode == Mode.ORDER
        ? getOrCreate(synchronous, table, synchronousFactory)
        : getOrCreate(observing, table, observingFactory);
  }

  private static <D> D getOrCreate(
      Map<StreamKey, D> deliveries, StreamKey key, Supplier<D> factory) {
    D delivery = deliveries.get(key);
    return delivery != null
        ? delivery
        : deliveries.computeIfAbsent(
            deliveries.size() < MAX_STREAM_COUNT ? key : OVERFLOW_KEY, _ -> factory.get());
  }

  void drain(Duration timeout) {
    synchronous.values().forEach(delivery -> delivery.drain(timeout));
  }

  /** The window is the longest of any stream. */
  Gauges readGauges() {
    Mode current = mode;
    long windowNanos =
        (current == Mode.ORDER
                ? synchronous.values().stream().mapToLong(SynchronousDelivery::getWindowNanos)
                : observing.values().stream().mapToLong(d -> d.getWindowNanos().orElse(0)))
            .max()
            .orElse(0);
    long waitingCount =
        synchronous.values().stream().mapToLong(SynchronousDelivery::getWaitingRecordCount).sum();
    return new Gauges(current, 0, 0, 0, 0, 0, 0).withWaitingCalls(windowNanos, waitingCount);
  }
}
