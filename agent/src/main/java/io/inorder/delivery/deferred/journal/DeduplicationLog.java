package io.inorder.delivery.deferred.journal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Persists the ids of written records across restarts. Appends survive a process crash but are not
 * forced. Thread-safe. Failures are logged, not thrown, since they can only cause duplicates.
 */
public final class DeduplicationLog implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger("inorder");
  private static final String SUFFIX = "ids";
  private static final String FIRST_STORE_VERSION = "1 ";
  private static final long MIN_LIMIT_BYTES = 64 << 10;

  /** Files are deleted as a unit, so the log exceeds its limits by up to 1/FILES_PER_LIMIT. */
  private static final int FILES_PER_LIMIT = 8;

  private final Path directory;
  private final long maxAgeMillis;
  private final long configuredMaxBytes;
  private final InstantSource clock;
  private @Nullable FrameWriter writer;
  private long maxBytes;
  private long writerOpenedAtMillis;
  private boolean failing;
  private @Nullable String firstStoreLine;
  private volatile boolean discarded;

  public DeduplicationLog(
      DataDirectory directory, String pipeline, long maxAgeNanos, long maxBytes) {
    this(directory, pipeline, maxAgeNanos, maxBytes, InstantSource.system());
  }

  /**
   * Measures ages with the wall clock {@code clock}, since monotonic time ends with the process.
   */
  public DeduplicationLog(
      DataDirectory directory,
      String pipeline,
      long maxAgeNanos,
      long maxBytes,
      InstantSource clock) {
    this.directory = directory.getPipelineDirectory(pipeline);
    this.maxAgeMillis = TimeUnit.NANOSECONDS.toMillis(maxAgeNanos);
    this.configuredMaxBytes = maxBytes;
    this.clock = clock;
  }

  /** Returns after {@code keys} have been written to the operating system. */
  public synchronized void append(List<byte[]> keys) {
    if (keys.isEmpty() || discarded) {
      return;
    }
    try {
      long nowMillis = clock.millis();
      long payloadBytes = Long.BYTES;
      for (byte[] key : keys) {
        payloadBytes += Integer.BYTES + key.length;
      }
      ByteBuffer frame = FrameCodec.allocateFrame(payloadBytes).putLong(nowMillis);
      keys.forEach(key -> FrameCodec.putBytes(frame, key));
      getOrOpenWriter(nowMillis).append(FrameCodec.finishFrame(frame));
      failing = false;
    } catch (IOException e) {
      logFirstFailure(e);
    }
  }

  /** Adds the unexpired ids with their ages. {@code nowNanos} is on the clock of {@code cache}. */
  public synchronized void loadInto(DeduplicationCache cache, long nowNanos) {
    long nowMillis = clock.millis();
    try {
      for (FrameFile file : FrameFile.listFiles(directory, SUFFIX)) {
        FrameReader.scan(
            file,
            (offset, payload) -> {
              long ageMillis = Math.max(0, nowMillis - payload.getLong());
              while (ageMillis <= maxAgeMillis && payload.hasRemaining()) {
                cache.add(
                    FrameCodec.getBytes(payload),
                    nowNanos - TimeUnit.MILLISECONDS.toNanos(ageMillis));
              }
            });
      }
    } catch (IOException e) {
      logFirstFailure(e);
    }
  }

  /**
   * Whether {@code storeId} is the first that was ever given. Only that store's ids are stored
   * without it.
   */
  public synchronized boolean isFirstStore(String storeId) {
    if (firstStoreLine == null) {
      firstStoreLine = FIRST_STORE_VERSION + storeId;
      Path file = directory.resolve("first-store");
      try {
        if (Files.exists(file)) {
          firstStoreLine = Files.readString(file);
        } else {
          FileOperations.createDirectory(directory, true);
          Files.writeString(file, firstStoreLine);
        }
      } catch (IOException e) {
        logFirstFailure(e);
      }
    }
    return firstStoreLine.equals(FIRST_STORE_VERSION + storeId);
  }

  /** Deletes all ids and ignores later appends. Idempotent. */
  public void discard() {
    if (!discarded) {
      deleteAllFiles();
    }
  }

  private synchronized void deleteAllFiles() {
    discarded = true;
    close();
    try {
      for (FrameFile file : FrameFile.listFiles(directory, SUFFIX)) {
        Files.delete(file.path());
      }
    } catch (IOException e) {
      logFirstFailure(e);
    }
  }

  @Override
  public synchronized void close() {
    try {
      if (writer != null) {
        writer.close();
      }
    } catch (IOException e) {
      logFirstFailure(e);
    }
    writer = null;
  }

  private FrameWriter getOrOpenWriter(long nowMillis) throws IOException {
    if (writer != null
        && writer.getEnd() < maxBytes / FILES_PER_LIMIT
        && Math.abs(nowMillis - writerOpenedAtMillis) <= maxAgeMillis / FILES_PER_LIMIT) {
      return writer;
    }
    close();
    FileOperations.createDirectory(directory, true);
    // Leaves most of a small disk to the journal and the application.
    maxBytes =
        Math.min(
            configuredMaxBytes,
            Math.max(MIN_LIMIT_BYTES, FileOperations.getUsableBytes(directory) / 8));
    List<FrameFile> files = FrameFile.listFiles(directory, SUFFIX);
    deleteExpiredFiles(files, nowMillis);
    // A file's number is its creation time, which is later than all ids of the previous file.
    long number = files.isEmpty() ? nowMillis : Math.max(nowMillis, files.getLast().number() + 1);
    FrameFile file = FrameFile.withRandomMarker(directory, number, SUFFIX);
    FileOperations.createFile(file.path());
    writer = new FrameWriter(file, 0);
    writerOpenedAtMillis = nowMillis;
    return writer;
  }

  private void deleteExpiredFiles(List<FrameFile> files, long nowMillis) throws IOException {
    long newerBytes = 0;
    long closedAtMillis = nowMillis;
    for (int i = files.size() - 1; i >= 0; i--) {
      FrameFile file = files.get(i);
      newerBytes += Files.size(file.path());
      if ((newerBytes > maxBytes && i < files.size() - 1)
          || nowMillis - closedAtMillis > maxAgeMillis) {
        Files.delete(file.path());
      }
      closedAtMillis = file.number();
    }
  }

  private void logFirstFailure(IOException e) {
    if (!failing) {
      LOG.warn(
          "Cannot access the id files in {} ({}); a record redelivered after a restart may be written"
              + " twice",
          directory,
          e.toString());
    }
    failing = true;
  }
}
