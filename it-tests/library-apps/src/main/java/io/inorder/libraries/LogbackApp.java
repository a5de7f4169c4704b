package io.inorder.libraries;

import ch.qos.logback.classic.LoggerContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs to {@code app.log} through Logback's asynchronous appender. */
public final class LogbackApp {
  /** An argument that is slow to format, which happens after the timestamp is taken. */
  private record Job(int id) {
    @Override
    public String toString() {
      LoadGenerator.sleepRandomly();
      return "job-" + id;
    }
  }

  private LogbackApp() {}

  public static void main(String[] args) throws Exception {
    Logger log = LoggerFactory.getLogger("jobs");
    LoadGenerator.emitRecords(id -> log.info("{} done", new Job(id)));
    ((LoggerContext) LoggerFactory.getILoggerFactory()).stop();
  }
}
