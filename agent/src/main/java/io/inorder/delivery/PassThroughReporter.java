package io.inorder.delivery;

import io.inorder.metrics.PipelineStats;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughReason;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts pass-through calls by reason, and logs each cause once. Thread-safe. */
public final class PassThroughReporter {
  private static final Logger log = LoggerFactory.getLogger("inorder");
  private static final int MAX_LOGGED_CAUSES = 100;

  private final String pipelineName;
  private final PipelineStats stats;
  private final Set<PassThroughCause> loggedCauses = ConcurrentHashMap.newKeySet();

  public PassThroughReporter(String pipelineName, PipelineStats stats) {
    this.pipelineName = pipelineName;
    this.stats = stats;
  }

  /** The log line identifies {@code writer} by its {@code toString()}. */
  public void recordPassThrough(Object writer, PassThroughCause cause) {
    stats.countPassThrough(cause.reason().getLabel());
    if (markLogged(cause)) {
      log.warn(
          "Pipeline {}: calls of {} go straight through, unordered ({}): {}",
          pipelineName,
          writer,
          cause.reason().getLabel(),
          cause.explanation());
    }
  }

  /** Records a pass-through caused by an agent error, whose stack trace is logged once per type. */
  public void recordAgentFault(Object writer, Throwable exception) {
    PassThroughCause cause =
        PassThroughReason.AGENT_FAULT.withDetail(
            "the agent threw " + exception.getClass().getName());
    if (!loggedCauses.contains(cause) && loggedCauses.size() < MAX_LOGGED_CAUSES) {
      log.error("Pipeline {}: internal error in the agent", pipelineName, exception);
    }
    recordPassThrough(writer, cause);
  }

  private boolean markLogged(PassThroughCause cause) {
    return !loggedCauses.contains(cause)
        && loggedCauses.size() < MAX_LOGGED_CAUSES
        && loggedCauses.add(cause);
  }
}
