package io.inorder.tools.suggest;

/**
 * What a delivery would leave of the disorder, and what it would cost.
 *
 * @param adjacentFraction of rows that would be older than the row before
 * @param behindMaxFraction of rows that would be older than any row before
 * @param medianDelayNanos how much later than observed a row would be committed
 */
public record Prediction(
    double adjacentFraction, double behindMaxFraction, long medianDelayNanos, long p99DelayNanos) {}
