package io.inorder.delivery.deferred.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores one pipeline's dead letters, one file per call. Handing one back moves its file to a
 * second directory, so the command line needs no lock. Thread-safe.
 */
public final class DeadLetterStore {
  private static final Logger LOG = LoggerFactory.getLogger("inorder");
  private static final String SUFFIX = "letter";

  /** The file name contains the record count, so counting opens no file. */
  private static final Pattern COUNTED_SUFFIX = Pattern.compile("([0-9]{1,9})\\." + SUFFIX);

  private static final long MAX_HANDED_BACK_BYTES = 4 << 20;

  private static final long MAX_TOTAL_BYTES = 1L << 30;

  /** A directory's modification time may not change for a second change within this interval. */
  private static final long TIME_GRANULARITY_MILLIS = 2_000;

  /** {@code modifiedMillis} is the directories' modification time, or -1 if it is too recent. */
  private record Usage(long recordCount, long bytes, long modifiedMillis) {}

  private final Path deadLetterDirectory;
  private final Path handedBackDirectory;
  private volatile boolean full;
  private volatile Usage usage = new Usage(0, 0, -1);

  /** Static, so that two instances on one directory never generate the same file number. */
  private static final AtomicLong lastFileNumber = new AtomicLong();

  public DeadLetterStore(DataDirectory directory, String pipeline) {
    deadLetterDirectory = directory.getPipelineDirectory(pipeline).resolve("dead-letters");
    handedBackDirectory = directory.getPipelineDirectory(pipeline).resolve("handed-back");
    refresh();
  }

  /**
   * Durably stores the records of {@code call} at {@code indexes} and returns the file. {@code
   * reason} must not contain record contents.
   */
  public Path store(SerializedCall call, int[] indexes, String reason) throws IOException {
    FileOperations.createDirectory(deadLetterDirectory, true);
    // Created here so that the agent's user owns it, whichever user runs the command.
    FileOperations.createDirectory(handedBackDirectory, true);
    long nowMillis = System.currentTimeMillis();
    long number = lastFileNumber.updateAndGet(last -> Math.max(last + 1, nowMillis * 1000));
    FrameFile file =
        FrameFile.withRandomMarker(deadLetterDirectory, number, indexes.length + "." + SUFFIX);
    writeAtomically(file, encodeFrame(nowMillis, reason, call, indexes));
    FileOperations.forceDirectory(deadLetterDirectory);
    return file.path();
  }

  /** Returns false only if the file was deleted, even while it is moved in either direction. */
  public boolean contains(Path deadLetter) {
    return Stream.of(deadLetterDirectory, handedBackDirectory, deadLetterDirectory)
        .anyMatch(directory -> !Files.notExists(directory.resolve(deadLetter.getFileName())));
  }

  /** Returns the number of stored records, including handed-back ones, at the last refresh. */
  public long getRecordCount() {
    return usage.recordCount;
  }

  /**
   * Returns true if, at the last {@link #refresh}, the files reached 1 GiB or the free disk space.
   */
  public boolean isFull() {
    return full;
  }

  /** Updates {@link #getRecordCount} and {@link #isFull}. Cheap if no directory has changed. */
  public void refresh() {
    refreshUsage();
    long bytes = usage.bytes;
    full =
        bytes > 0
            && bytes
                >= Math.min(MAX_TOTAL_BYTES, FileOperations.getUsableBytes(deadLetterDirectory));
  }

  private void refreshUsage() {
    long modifiedMillis =
        Math.max(
            deadLetterDirectory.toFile().lastModified(),
            handedBackDirectory.toFile().lastModified());
    if (usage.modifiedMillis == modifiedMillis) {
      return;
    }
    try {
      List<DeadLetterFile> files = listFiles();
      boolean stable = System.currentTimeMillis() - modifiedMillis > TIME_GRANULARITY_MILLIS;
      usage =
          new Usage(
              files.stream().mapToLong(DeadLetterFile::getRecordCount).sum(),
              files.stream().mapToLong(file -> file.getPath().toFile().length()).sum(),
              stable ? modifiedMillis : -1);
    } catch (IOException e) {
      LOG.debug("Cannot count the dead letters in {}: {}", deadLetterDirectory, e.toString());
    }
  }

  /** Lists all dead-letter files without reading them. */
  public List<DeadLetterFile> listFiles() throws IOException {
    List<DeadLetterFile> deadLetters = new ArrayList<>(listFiles(deadLetterDirectory));
    deadLetters.addAll(listFiles(handedBackDirectory));
    return deadLetters;
  }

  /**
   * Reads the oldest handed-back dead letters, up to about {@link #MAX_HANDED_BACK_BYTES}. Each is
   * returned until {@link #remove} or {@link #cancelHandBack}. Never throws: an unreadable file is
   * logged and its hand-back is cancelled.
   */
  public List<DeadLetter> readHandedBack() {
    List<DeadLetter> deadLetters = new ArrayList<>();

    long bytes = 0;
    try {
      for (DeadLetterFile letterFile : listFiles(handedBackDirectory)) {
        try {
          DeadLetter deadLetter = letterFile.read();
          deadLetters.add(deadLetter);
          bytes += deadLetter.call().getMaxBytes();
        } catch (IOException e) {
          LOG.error(
              "Cannot read a handed-back dead letter, so its hand-back is cancelled: {}",
              e.toString());
          moveFile(letterFile.file.path(), deadLetterDirectory);
        }
        if (bytes > MAX_HANDED_BACK_BYTES) {
          break;
        }
      }
    } catch (IOException e) {
      LOG.debug("Cannot read {}: {}", handedBackDirectory, e.toString());
    }
    return deadLetters;
  }

  /** Deletes a dead letter whose records are durable elsewhere. */
  public void remove(DeadLetter deadLetter) throws IOException {
    Files.deleteIfExists(deadLetter.file());
  }

  /** Moves a handed-back dead letter back to the dead-letter directory. */
  public void cancelHandBack(DeadLetter deadLetter) throws IOException {
    moveFile(deadLetter.file(), deadLetterDirectory);
  }

  /** Uses one temporary file name, so a crash leaves at most one, which the next call replaces. */
  private static synchronized void writeAtomically(FrameFile file, ByteBuffer frame)
      throws IOException {
    Path temporaryFile = file.path().resolveSibling("draft");
    Files.deleteIfExists(temporaryFile);
    FileOperations.createFile(temporaryFile);
    try {
      try (FrameWriter writer =
          new FrameWriter(new FrameFile(temporaryFile, 0, file.marker(), ""), 0)) {
        writer.append(frame);
        writer.force();
      }
      Files.move(temporaryFile, file.path(), ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporaryFile);
    }
  }

  private List<DeadLetterFile> listFiles(Path directory) throws IOException {
    List<DeadLetterFile> deadLetters = new ArrayList<>();
    for (FrameFile file : FrameFile.listFiles(directory, SUFFIX)) {
      Matcher suffix = COUNTED_SUFFIX.matcher(file.suffix());
      if (suffix.matches()) {
        deadLetters.add(new DeadLetterFile(file, Integer.parseInt(suffix.group(1))));
      }
    }
    return deadLetters;
  }

  private static void moveFile(Path deadLetter, Path directory) throws IOException {
    FileOperations.createDirectory(directory, true);
    Files.move(deadLetter, directory.resolve(deadLetter.getFileName()), ATOMIC_MOVE);
  }

  private static ByteBuffer encodeFrame(
      long storedAtMillis, String reason, SerializedCall call, int[] indexes) throws IOException {
    byte[] reasonBytes = reason.getBytes(UTF_8);
    ByteBuffer frame =
        FrameCodec.allocateFrame(
            Long.BYTES
                + reasonBytes.length
                + Integer.BYTES * (2L + indexes.length)
                + call.getMaxBytes());
    FrameCodec.putBytes(frame.putLong(storedAtMillis), reasonBytes);
    frame.putInt(indexes.length);
    for (int index : indexes) {
      frame.putInt(index);
    }
    call.writeTo(frame);
    return FrameCodec.finishFrame(frame);
  }

  private static DeadLetter decodeFrame(Path file, ByteBuffer in) {
    in.getLong(); // The time, which the file name has too.
    String reason = new String(FrameCodec.getBytes(in), UTF_8);
    int[] indexes = new int[FrameCodec.getCount(in, Integer.BYTES)];
    for (int i = 0; i < indexes.length; i++) {
      indexes[i] = in.getInt();
    }
    return new DeadLetter(file, reason, SerializedCall.readFrom(in), indexes);
  }

  /** A dead-letter file, with its path at the time of listing. */
  public final class DeadLetterFile {
    private final FrameFile file;
    private final int recordCount;

    private DeadLetterFile(FrameFile file, int recordCount) {
      this.file = file;
      this.recordCount = recordCount;
    }

    public Path getPath() {
      return file.path();
    }

    public int getRecordCount() {
      return recordCount;
    }

    public Instant getStoredAt() {
      return Instant.ofEpochMilli(file.number() / 1000);
    }

    public boolean isHandedBack() {
      return file.path().startsWith(handedBackDirectory);
    }

    public DeadLetter read() throws IOException {
      List<DeadLetter> decoded = new ArrayList<>();
      FrameReader.scan(file, (offset, payload) -> decoded.add(decodeFrame(file.path(), payload)));
      if (decoded.isEmpty()) {
        throw new IOException(file.path() + " is damaged");
      }
      return decoded.get(0);
    }

    /** Marks the dead letter for a retry by the running agent or the next one. */
    public void handBack() throws IOException {
      moveFile(file.path(), handedBackDirectory);
    }
  }
}
