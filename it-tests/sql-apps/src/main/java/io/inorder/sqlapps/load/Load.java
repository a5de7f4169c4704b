package io.inorder.sqlapps.load;

import picocli.CommandLine.Option;

/** The options that describe the event stream and how workers consume it. */
public final class Load {
  @Option(names = "--rows")
  int rowCount = 1_000;

  @Option(names = "--rate", description = "Rows per second.")
  int rowsPerSecond = 1_000;

  @Option(names = "--workers")
  int workerCount = 4;

  @Option(names = "--batch-size")
  int maxBatchSize = 50;

  @Option(names = "--linger-millis", description = "Longest time to fill a batch.")
  int lingerMillis = 60;

  @Option(
      names = "--consecutive",
      description = "One worker fills a batch at a time, so batches do not overlap.")
  boolean consecutive;

  @Option(names = "--lookup-millis", description = "Longest delay between dequeuing and writing.")
  int maxLookupMillis = 10;

  @Option(
      names = "--late-fraction",
      description = "Fraction of events that are enqueued after their timestamp.")
  double lateFraction;

  @Option(names = "--late-millis", description = "Longest delay of such an event.")
  int maxLateMillis = 15;

  @Option(names = "--seed")
  long seed = 1;
}
