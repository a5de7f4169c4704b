package io.inorder.libraries;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import org.influxdb.BatchOptions;
import org.influxdb.InfluxDB;
import org.influxdb.InfluxDBFactory;
import org.influxdb.dto.Point;

/** Writes points to the given URL through the InfluxDB client's own batching. */
public final class InfluxApp {
  private InfluxApp() {}

  public static void main(String[] args) throws Exception {
    try (InfluxDB influx = InfluxDBFactory.connect(args[0])) {
      influx.setDatabase("plant").enableBatch(BatchOptions.DEFAULTS.actions(50).flushDuration(50));
      LoadGenerator.emitRecords(id -> {
        long takenAt = System.currentTimeMillis();
        LoadGenerator.sleepRandomly();
        influx.write(
            Point.measurement("reading").addField("id", id).time(takenAt, MILLISECONDS).build());
      });
      // The agent drains on entry to close(), before the client flushes its own queue, so points
      // still queued there could be late. The test closes the input once all points are stored.
      System.in.readAllBytes();
    }
  }
}
