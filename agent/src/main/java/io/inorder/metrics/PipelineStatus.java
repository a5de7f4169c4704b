package io.inorder.metrics;

import java.util.Map;
import java.util.Objects;

/**
 * One pipeline's metrics since the agent started, as of the last collection.
 *
 * @param diagnosis the cause of the remaining disorder and its remedy, or empty
 */
public record PipelineStatus(
    String name,
    String mode,
    Map<Metric, Number> metrics,
    Map<String, Long> passedThrough,
    String diagnosis) {

  public Number get(Metric metric) {
    return Objects.requireNonNull(metrics.get(metric));
  }
}
