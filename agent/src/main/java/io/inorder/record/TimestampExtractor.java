package io.inorder.record;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.order.Watermark;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Reads one pipeline's timestamps as epoch nanoseconds, saturating at plus and minus {@code
 * Long.MAX_VALUE}. Thread-safe; does not propagate exceptions from a record's code.
 */
public final class TimestampExtractor {
  public static final long UNREADABLE = Watermark.UNREADABLE;

  private final PipelineConfig config;
  private final RecordPath path;
  private final TimestampConverter converter;
  private final AtomicBoolean warned = new AtomicBoolean();

  /** The pipeline must have a {@code timestamp}. */
  public TimestampExtractor(PipelineConfig config) {
    this(config, /* quiet= */ false);
  }

  /** If {@code quiet} is true, the detected unit is not logged. */
  TimestampExtractor(PipelineConfig config, boolean quiet) {
    this.config = config;
    String timestamp = config.get(PipelineKeys.TIMESTAMP).orElseThrow();
    path =
        config.get(PipelineKeys.TABLE).isEmpty()
            ? RecordPath.of(timestamp)
            : config
                .get(PipelineKeys.ENQUEUE_TIMESTAMP)
                .map(RecordPath::of)
                .orElseGet(() -> RecordPath.forColumn(timestamp));
    converter = new TimestampConverter(config, quiet);
  }

  /**
   * Returns a function from a value, such as a column's, to its timestamp or {@link #UNREADABLE}.
   */
  public static ToLongFunction<@Nullable Object> createValueConverter(
      PipelineConfig config, boolean quiet) {
    return new TimestampConverter(config, quiet)::convert;
  }

  /** Returns the timestamp or {@link #UNREADABLE}. Logs the cause of the first unreadable one. */
  public long read(@Nullable Object record) {
    long nanos = path.readTimestamp(record, converter);
    if (nanos == UNREADABLE && !warned.get() && !warned.getAndSet(true)) {
      LoggerFactory.getLogger("inorder")
          .warn(
              "{} = {} is unreadable on a record: {}. Such records are still written, but not in order",
              config.getFullName(PipelineKeys.TIMESTAMP),
              path,
              explainUnreadable(record));
    }
    return nanos;
  }

  /** Like {@link #read} without logging, for objects that may not be records. */
  public long readSilently(@Nullable Object candidate) {
    return path.readTimestamp(candidate, converter);
  }

  /**
   * Whether {@code epochNanos} came from a local time that occurs twice, so that its order is a
   * guess.
   */
  public boolean isAmbiguous(long epochNanos) {
    return converter.isAmbiguous(epochNanos);
  }

  /**
   * Passes the first argument that has a timestamp to {@code sink}. If there is none, passes each
   * element with a timestamp of the first collection or array that has any. Logs nothing.
   *
   * @return true if {@code sink} was called
   */
  public boolean readFirst(@Nullable Object[] args, ObjLongConsumer<Object> sink) {
    for (Object arg : args) {
      if (emitIfReadable(arg, sink)) {
        return true;
      }
    }
    boolean found = false;
    for (int i = 0; i < args.length && !found; i++) {
      Collection<?> batch =
          args[i] instanceof Object[] array
              ? Arrays.asList(array)
              : args[i] instanceof Collection<?> collection ? collection : List.of();
      for (Object element : batch) {
        found |= emitIfReadable(element, sink);
      }
    }
    return found;
  }

  private boolean emitIfReadable(@Nullable Object candidate, ObjLongConsumer<Object> sink) {
    long nanos = readSilently(candidate);
    if (candidate == null || nanos == UNREADABLE) {
      return false;
    }
    sink.accept(candidate, nanos);
    return true;
  }

  /** Returns the cause and the remedy. Names classes and members, never record contents. */
  public String explainUnreadable(@Nullable Object record) {
    Object value = path.read(record);
    if (value == null) {
      return path.explainNull(record);
    }
    if (value instanceof CharSequence) {
      return "its text has an unrecognized format; set "
          + config.getFullName(PipelineKeys.TIMESTAMP_FORMAT)
          + " to its pattern";
    }
    return "its "
        + value.getClass().getTypeName()
        + " is not a timestamp type; the path must end at a number, a date or text";
  }
}
