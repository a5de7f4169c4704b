package io.inorder.delivery.deferred.buffer;

import io.inorder.delivery.StreamKey;
import io.inorder.metrics.PipelineStats;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each cause of disorder in deferred calls once. */
final class OrderingDiagnostics {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  /** This many streams with under two calls each indicate an argument that varies per call. */
  private static final int STREAM_COUNT_THRESHOLD = 50;

  private final String pipelineName;
  private final Set<String> loggedMessages = new HashSet<>();
  private long streamCount;
  private long callCount;
  private @Nullable StreamKey firstKey;
  private final PipelineStats stats;

  OrderingDiagnostics(String pipelineName, PipelineStats stats) {
    this.stats = stats;
    this.pipelineName = pipelineName;
  }

  void recordCall(StreamKey key, boolean firstOfItsStream) {
    callCount++;
    if (!firstOfItsStream) {
      return;
    }
    firstKey = firstKey == null ? key : firstKey;
    if (key.receiver() != firstKey.receiver()) {
      logOnce(
          "the writer is called on several instances, and each is ordered separately; delivery = synchronous orders across them"
              + (key.signature().equals(firstKey.signature())
                  ? ", and so does receivers = shared, which declares that any instance may write any other's records"
                  : ""));
    } else if (key.signature().equals(firstKey.signature())
        && !Objects.equals(key.values(), firstKey.values())) {
      stats.setDiagnosis(
          "calls with different extra arguments are ordered separately; delivery = synchronous orders across them");
    }
    if (key.values() != null
        && ++streamCount >= STREAM_COUNT_THRESHOLD
        && callCount < 2 * streamCount) {
      logOnce(
          "an extra argument differs on almost every call, and only calls with equal arguments are"
              + " ordered together; set writer to a method without that argument");
    }
  }

  void reportLateRecord(boolean aheadOfClock) {
    logOnce(
        aheadOfClock
            ? "a record is dated more than max-window ahead of the clock and takes the late channel;"
                + " if many are, check timestamp-unit and the time zone"
            : "a record is older than one already written and takes the late channel; if many are,"
                + " set enqueue or allow a longer window");
  }

  void reportWatermarkReset() {
    if (loggedMessages.add("restarted")) {
      log.warn(
          "Pipeline {}: every recent record was late or dated far ahead, as after a clock change;"
              + " the watermark restarts from those records",
          pipelineName);
    }
  }

  private void logOnce(String message) {
    if (loggedMessages.add(message)) {
      log.info("Pipeline {}: {}", pipelineName, message);
      stats.setDiagnosis(message);
    }
  }
}
