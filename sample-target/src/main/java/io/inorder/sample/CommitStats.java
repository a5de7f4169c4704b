package io.inorder.sample;

import java.util.List;
import org.HdrHistogram.Histogram;

/** Counts committed batches and records each reading's latency from timestamp to commit. */
public final class CommitStats {
  private final Histogram latencyMicros = new Histogram(3);
  private long batchCount;
  private int maxBatchSize;

  synchronized void recordBatch(List<Reading> batch) {
    long nowMicros = Reading.currentTimeMicros();
    for (Reading reading : batch) {
      latencyMicros.recordValue(Math.max(0, nowMicros - reading.takenAtMicros()));
    }
    batchCount++;
    maxBatchSize = Math.max(maxBatchSize, batch.size());
  }

  public synchronized long getRowCount() {
    return latencyMicros.getTotalCount();
  }

  public synchronized long getBatchCount() {
    return batchCount;
  }

  public synchronized int getMaxBatchSize() {
    return maxBatchSize;
  }

  public synchronized double getLatencyMillis(double percentile) {
    return latencyMicros.getValueAtPercentile(percentile) / 1e3;
  }
}
