package io.inorder.sample;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.Locale;
import java.util.Timer;
import java.util.TimerTask;

/** Prints the committed row count to standard error every two seconds until stopped. */
public final class ProgressReporter {
  private static final long PERIOD_MILLIS = 2_000;

  private final Timer timer = new Timer("progress", true);

  public ProgressReporter(CommitStats commitStats) {
    long startNanos = System.nanoTime();
    TimerTask printTask =
        new TimerTask() {
          @Override
          public void run() {
            long seconds = NANOSECONDS.toSeconds(System.nanoTime() - startNanos + 500_000_000);
            System.err.println(
                String.format(
                    Locale.ROOT, "%4d s %,11d rows written", seconds, commitStats.getRowCount()));
          }
        };
    timer.schedule(printTask, PERIOD_MILLIS, PERIOD_MILLIS);
  }

  public void stop() {
    timer.cancel();
  }
}
