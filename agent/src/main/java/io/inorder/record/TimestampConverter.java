package io.inorder.record;

import static io.inorder.record.TimestampExtractor.UNREADABLE;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.TemporalAccessor;
import java.util.Calendar;
import java.util.Date;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Converts the value at a timestamp path to epoch nanoseconds or {@link
 * TimestampExtractor#UNREADABLE}.
 */
final class TimestampConverter {
  /** Read by name: {@code java.sql} may be absent, and protocol buffers are application classes. */
  private final RecordPath secondsPath = RecordPath.of("seconds");

  private final RecordPath nanosPath = RecordPath.of("nanos");
  private final TimeUnitDetector unitDetector;
  private final TimestampParser parser;
  private final boolean hasFormat;
  private final LocalTimeResolver localTimes = new LocalTimeResolver();

  TimestampConverter(PipelineConfig config, boolean quiet) {
    unitDetector = new TimeUnitDetector(config, quiet);
    hasFormat = config.get(PipelineKeys.TIMESTAMP_FORMAT).isPresent();
    parser =
        config
            .get(PipelineKeys.TIMESTAMP_FORMAT)
            .map(pattern -> TimestampParser.ofPattern(pattern, localTimes))
            .orElseGet(() -> TimestampParser.ofIso(localTimes));
  }

  boolean isAmbiguous(long epochNanos) {
    return localTimes.isAmbiguous(epochNanos / 1_000_000_000);
  }

  long convertLong(long number) {
    return EpochNumbers.toNanos(number, unitDetector.detectUnit(number));
  }

  long convertDouble(double number) {
    if (!Double.isFinite(number)) {
      return UNREADABLE;
    }
    long integerPart = (long) number;
    TimeUnit unit = unitDetector.detectUnit(integerPart);
    long nanos = EpochNumbers.toNanos(integerPart, unit);
    boolean saturated = Math.abs(nanos) > Long.MAX_VALUE - unit.toNanos(1);
    return saturated
        ? nanos
        : nanos + Math.round((number - (double) integerPart) * (double) unit.toNanos(1));
  }

  long convert(@Nullable Object value) {
    return switch (value) {
      case null -> UNREADABLE;
      case Instant instant -> EpochNumbers.toNanos(instant);
      case Number number -> convertNumber(number);
      case Date date -> convertDate(date);
      case CharSequence text -> convertText(text.toString());
      case TemporalAccessor temporal -> parser.toNanos(temporal);
      case Calendar calendar ->
          EpochNumbers.toNanos(calendar.getTimeInMillis(), TimeUnit.MILLISECONDS);
      default ->
          secondsPath.read(value) instanceof Long seconds
                  && nanosPath.read(value) instanceof Integer nanoOfSecond
              ? EpochNumbers.ofSeconds(seconds, nanoOfSecond)
              : UNREADABLE;
    };
  }

  private long convertNumber(Number number) {
    return switch (number) {
      case Double _, Float _ -> convertDouble(number.doubleValue());
      case BigDecimal decimal ->
          EpochNumbers.hasBoundedScale(decimal)
              ? EpochNumbers.toNanos(
                  decimal, unitDetector.detectUnit(EpochNumbers.toSaturatedLong(decimal)))
              : UNREADABLE;
      case BigInteger integer -> convertLong(EpochNumbers.toSaturatedLong(new BigDecimal(integer)));
      default -> convertLong(number.longValue());
    };
  }

  @SuppressWarnings("JavaUtilDate") // The application's records use Date.
  private long convertDate(Date date) {
    return date.getClass() != Date.class && nanosPath.read(date) instanceof Integer nanoOfSecond
        ? EpochNumbers.ofSeconds(Math.floorDiv(date.getTime(), 1000), nanoOfSecond)
        : EpochNumbers.toNanos(date.getTime(), TimeUnit.MILLISECONDS);
  }

  private long convertText(String value) {
    long nanos = parser.parse(value);
    if (nanos != UNREADABLE || hasFormat) {
      return nanos;
    }
    BigDecimal number = EpochNumbers.parse(value.strip());
    return number == null ? UNREADABLE : convertNumber(number);
  }
}
