package io.inorder.delivery.synchronous;

import io.inorder.config.PipelineConfig;
import io.inorder.delivery.scheduler.Admission;
import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.PipelineStats;
import io.inorder.order.Watermark;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Attributes each regression that remains to a cause. The most frequent cause is shown by {@code
 * status}, and logged once if regressions exceed 0.5% of the records. Thread-safe.
 */
final class DisorderDiagnosis {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  /** Below this, a few regressions at start-up would exceed the threshold. */
  private static final int MIN_LOGGED_REGRESSION_COUNT = 5;

  private final PipelineConfig config;
  private final PipelineStats stats;
  private final Map<DisorderCause, Long> regressionCounts = new EnumMap<>(DisorderCause.class);
  private final Set<DisorderCause> loggedCauses = EnumSet.noneOf(DisorderCause.class);
  private @Nullable DisorderCause mainCause;
  private long recordCount;
  private long regressionCount;
  private long previousFirstTimestamp = Long.MIN_VALUE;
  private Admission previousAdmission = Admission.IN_ORDER;

  DisorderDiagnosis(PipelineConfig config, PipelineStats stats) {
    this.config = config;
    this.stats = stats;
  }

  /** {@code newRegressionCount} is the number of adjacent regressions that this write added. */
  synchronized void recordWrite(long[] timestamps, Admission admission, int newRegressionCount) {
    recordCount += timestamps.length;
    if (newRegressionCount > 0) {
      regressionCount += newRegressionCount;
      report(findCause(timestamps, admission), newRegressionCount);
    }
    previousFirstTimestamp = timestamps[0];
    previousAdmission = admission;
  }

  private DisorderCause findCause(long[] timestamps, Admission admission) {
    for (int i = 1; i < timestamps.length; i++) {
      if (timestamps[i] < timestamps[i - 1] && timestamps[i] != Watermark.UNREADABLE) {
        return DisorderCause.UNSORTED;
      }
    }
    if (admission.isBypass()) {
      return DisorderCause.of(admission);
    }
    return timestamps[0] >= previousFirstTimestamp && !previousAdmission.isBypass()
        ? DisorderCause.OVERLAP
        : DisorderCause.of(previousAdmission);
  }

  private void report(DisorderCause cause, long count) {
    long causeCount = regressionCounts.merge(cause, count, Long::sum);
    if (mainCause == null || causeCount > regressionCounts.getOrDefault(mainCause, 0L)) {
      mainCause = cause;
      stats.setDiagnosis(cause.describe(config));
    }
    if (regressionCount >= MIN_LOGGED_REGRESSION_COUNT
        && regressionCount > DisorderStats.SIGNIFICANT_DISORDER_FRACTION * recordCount
        && loggedCauses.add(mainCause)) {
      log.warn(
          "Pipeline {}: {} of {} records were written after a newer one: {}",
          config.getName(),
          regressionCount,
          recordCount,
          mainCause.describe(config));
    }
  }
}
