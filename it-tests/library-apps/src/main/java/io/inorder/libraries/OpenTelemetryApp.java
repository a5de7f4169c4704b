package io.inorder.libraries;

import io.opentelemetry.api.logs.Logger;
import io.opentelemetry.exporter.logging.SystemOutLogRecordExporter;
import io.opentelemetry.sdk.logs.SdkLoggerProvider;
import io.opentelemetry.sdk.logs.export.BatchLogRecordProcessor;
import java.time.Duration;
import java.time.Instant;

/** Exports log records to standard output through OpenTelemetry's batch processor. */
public final class OpenTelemetryApp {
  private OpenTelemetryApp() {}

  public static void main(String[] args) throws Exception {
    BatchLogRecordProcessor processor =
        BatchLogRecordProcessor.builder(SystemOutLogRecordExporter.create())
            .setScheduleDelay(Duration.ofMillis(50))
            .build();
    try (SdkLoggerProvider logs =
        SdkLoggerProvider.builder().addLogRecordProcessor(processor).build()) {
      Logger log = logs.get("jobs");
      LoadGenerator.emitRecords(id -> {
        Instant startedAt = Instant.now();
        LoadGenerator.sleepRandomly();
        log.logRecordBuilder().setTimestamp(startedAt).setBody("job-" + id).emit();
      });
    }
  }
}
