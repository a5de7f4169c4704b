package io.inorder.libraries;

import static java.time.temporal.ChronoUnit.MICROS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Instant;
import zipkin2.Span;
import zipkin2.reporter.AsyncReporter;
import zipkin2.reporter.BytesMessageSender;
import zipkin2.reporter.urlconnection.URLConnectionSender;

/** Reports spans to the given URL through Zipkin's asynchronous reporter. */
public final class ZipkinApp {
  private ZipkinApp() {}

  public static void main(String[] args) throws Exception {
    try (BytesMessageSender sender =
            URLConnectionSender.newBuilder().endpoint(args[0]).compressionEnabled(false).build();
        AsyncReporter<Span> reporter =
            AsyncReporter.builder(sender)
                .messageTimeout(50, MILLISECONDS)
                .closeTimeout(60, SECONDS)
                .build()) {
      LoadGenerator.emitRecords(id -> {
        long startedAt = MICROS.between(Instant.EPOCH, Instant.now());
        LoadGenerator.sleepRandomly();
        reporter.report(
            Span.newBuilder()
                .traceId(0, 1)
                .id(1 + id)
                .name("job-" + id)
                .timestamp(startedAt)
                .build());
      });
      // Closing the reporter drops what it has queued, so wait for the end of the input.
      System.in.readAllBytes();
    }
  }
}
