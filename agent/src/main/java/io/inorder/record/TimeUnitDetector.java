package io.inorder.record;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Determines the unit of one pipeline's numeric timestamps. An outlier, such as 0 or a sentinel
 * value, neither sets nor changes the unit. A configured unit is used unless values would saturate
 * in it, which would make all timestamps equal. Thread-safe.
 */
final class TimeUnitDetector {
  private static final Logger LOG = LoggerFactory.getLogger("inorder");

  private final String key;
  private final @Nullable TimeUnit configuredUnit;
  private final AtomicBoolean logged;

  /** The unit in which a value first gave a plausible timestamp. */
  private volatile @Nullable TimeUnit confirmedUnit;

  TimeUnitDetector(PipelineConfig config, boolean quiet) {
    logged = new AtomicBoolean(quiet);
    key = config.getFullName(PipelineKeys.TIMESTAMP_UNIT);
    configuredUnit = config.get(PipelineKeys.TIMESTAMP_UNIT).orElse(null);
  }

  TimeUnit detectUnit(long number) {
    TimeUnit confirmed = confirmedUnit;
    return confirmed != null && EpochNumbers.isPlausible(confirmed.toNanos(number))
        ? confirmed
        : chooseUnit(number, confirmed);
  }

  private TimeUnit chooseUnit(long number, @Nullable TimeUnit confirmed) {
    TimeUnit byMagnitude = EpochNumbers.detectUnit(number);
    boolean plausible = EpochNumbers.isPlausible(byMagnitude.toNanos(number));
    boolean saturates = configuredUnit != null && byMagnitude.compareTo(configuredUnit) < 0;
    TimeUnit unit =
        !plausible && confirmed != null
            ? confirmed
            : configuredUnit == null || saturates ? byMagnitude : configuredUnit;
    if (plausible && confirmed == null && unit == byMagnitude) {
      confirmedUnit = unit;
    }
    if (plausible && byMagnitude != configuredUnit && !logged.get() && !logged.getAndSet(true)) {
      logDetectedUnit(EpochNumbers.getSymbol(byMagnitude));
    }
    return unit;
  }

  private void logDetectedUnit(String detectedSymbol) {
    if (configuredUnit == null) {
      LOG.info(
          "{} = auto: detected the unit {} from the magnitude of the timestamps",
          key,
          detectedSymbol);
    } else {
      LOG.warn(
          "{} = {}, but the magnitude of the timestamps indicates {}. They are still ordered; set {} = {} or remove it",
          key,
          EpochNumbers.getSymbol(configuredUnit),
          detectedSymbol,
          key,
          detectedSymbol);
    }
  }
}
