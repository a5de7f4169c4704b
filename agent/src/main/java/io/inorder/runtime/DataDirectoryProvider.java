package io.inorder.runtime;

import io.inorder.config.Config;
import io.inorder.config.PipelineKeys;
import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.delivery.deferred.journal.DirectoryUnavailableException;
import io.inorder.delivery.deferred.journal.Journal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens the data directory on first use. After a failure, such as a lock that the previous JVM
 * still holds, it retries at most once a second. Thread-safe.
 */
final class DataDirectoryProvider {
  private static final Logger log = LoggerFactory.getLogger("inorder");
  private static final long RETRY_DELAY_NANOS = 1_000_000_000;

  private final Path path;
  private final Set<String> checkedPipelines = new HashSet<>();
  private volatile @Nullable DataDirectory opened;
  private @Nullable DirectoryUnavailableException failure;
  private long failedAtNanos;
  private volatile boolean required;

  DataDirectoryProvider(Path path) {
    this.path = path;
  }

  /** Whether a pipeline needs the directory for its records, and not only for metrics. */
  void setRequired(boolean required) {
    this.required = required;
  }

  DataDirectory get() throws DirectoryUnavailableException {
    DataDirectory directory = opened;
    return directory != null ? directory : open();
  }

  /** Releases the lock. Requires that no pipeline uses the directory. */
  synchronized void close() throws IOException {
    DataDirectory directory = opened;
    if (directory != null) {
      directory.close();
    }
  }

  @Nullable DataDirectory getIfAvailable() {
    try {
      return get();
    } catch (DirectoryUnavailableException _) {
      // open() has logged it.
      return null;
    }
  }

  /**
   * Logs, once each, the non-empty journals of pipelines that have no writer or table in {@code
   * config}.
   */
  synchronized void reportOrphanedJournals(Config config) {
    DataDirectory directory = getIfAvailable();
    if (directory == null) {
      return;
    }
    try {
      for (String name : directory.listPipelines()) {
        if (config
                .findPipeline(name)
                .filter(pipeline ->
                    pipeline.get(PipelineKeys.WRITER).isPresent()
                        || !pipeline.get(PipelineKeys.TABLE).isEmpty())
                .isEmpty()
            && checkedPipelines.add(name)) {
          reportOrphanedJournal(directory, name);
        }
      }
    } catch (IOException e) {
      log.error("Cannot list the journals of earlier runs: {}", e.getMessage());
    }
  }

  private static void reportOrphanedJournal(DataDirectory directory, String name) {
    try {
      long recordCount = Journal.countUnfinishedRecords(directory, name);
      if (recordCount > 0) {
        log.error(
            "Pipeline {} is no longer configured, but its journal holds {} records that were never"
                + " written; configure its writer or table again, in any mode, to have them written",
            name,
            recordCount);
      }
    } catch (IOException e) {
      log.error("Pipeline {}: cannot read the journal: {}", name, e.getMessage());
    }
  }

  private synchronized DataDirectory open() throws DirectoryUnavailableException {
    DataDirectory directory = opened;
    if (directory != null) {
      return directory;
    }
    if (failure != null && System.nanoTime() - failedAtNanos < RETRY_DELAY_NANOS) {
      throw failure;
    }
    try {
      directory = DataDirectory.open(path);
    } catch (DirectoryUnavailableException e) {
      if (failure == null) {
        if (required) {
          log.error("{}", e.getMessage());
        } else {
          log.info(
              "{}. Ordering is not affected, but the status and report commands have no data",
              e.getMessage());
        }
      }
      failure = e;
      failedAtNanos = System.nanoTime();
      throw e;
    }
    if (failure != null) {
      log.info("{} is available now", path);
    }
    opened = directory;
    return directory;
  }
}
