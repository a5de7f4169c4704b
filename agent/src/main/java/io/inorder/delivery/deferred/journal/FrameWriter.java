package io.inorder.delivery.deferred.journal;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Appends frames to one file. An interrupt would close a {@code FileChannel} for all threads, so
 * writes use a {@code RandomAccessFile} and forces use an asynchronous channel, whose {@code force}
 * runs on the calling thread and, unlike {@code FileDescriptor.sync}, can skip metadata. Only the
 * forces may be called concurrently with other methods.
 */
class FrameWriter implements Closeable {
  private static final byte[] ZEROS = new byte[64 << 10];
  private static final long UNKNOWN = -1;
  private static final long MAX_GROUP_WAIT_NANOS = 1_000_000;

  /** Allows tests to inject I/O failures. */
  interface Opener {
    FrameWriter open(FrameFile file, long end) throws IOException;
  }

  private final FrameFile file;
  private final RandomAccessFile out;
  private final int terminatorBytes;
  private final AsynchronousFileChannel forceChannel;
  private final Lock forceLock = new ReentrantLock();
  private final Condition forceCompleted = forceLock.newCondition();
  private boolean forcing;

  // The end of the last sync that has started, the callers beyond it, and how many of them are
  // awaited until when.
  private long coveredEnd;
  private int waitingCount;
  private int expectedCount;
  private long groupDeadlineNanos;

  private volatile long forcedEnd;
  private volatile @Nullable IOException failure;
  private volatile long end;
  private long length;
  private long position = UNKNOWN;

  /**
   * Appends to an existing file at {@code end}. If that is 0, the first append writes the header.
   */
  FrameWriter(FrameFile file, long end) throws IOException {
    this.file = file;
    this.end = end;
    forceChannel = AsynchronousFileChannel.open(file.path(), WRITE);
    try {
      length = forceChannel.size();
      terminatorBytes = isRecycled(file) ? Long.BYTES : 0;
      out = new RandomAccessFile(file.path().toFile(), "rw");
    } catch (IOException e) {
      forceChannel.close();
      throw e;
    }
  }

  /**
   * Turns {@code source} into {@code file}, with a header and no frames. Its blocks stay allocated.
   */
  static void recycle(Path source, FrameFile file) throws IOException {
    try (var recycled = new RandomAccessFile(source.toFile(), "rw")) {
      recycled.write(FrameFile.encodeHeader(FrameFile.RECYCLED_VERSION));
      recycled.writeLong(~file.marker());
    }
    Files.move(source, file.path(), StandardCopyOption.ATOMIC_MOVE);
  }

  private static boolean isRecycled(FrameFile file) throws IOException {
    try (var in = new FileInputStream(file.path().toFile())) {
      return Arrays.equals(
          in.readNBytes(FrameFile.HEADER_BYTES),
          FrameFile.encodeHeader(FrameFile.RECYCLED_VERSION));
    }
  }

  final long getEnd() {
    return end;
  }

  final long getLength() {
    return length;
  }

  /** Writes a finished frame to the operating system and returns its offset. */
  @SuppressWarnings("ByteBufferBackingArray") // FrameCodec.allocateFrame allocates each frame.
  final long append(ByteBuffer frame) throws IOException {
    if (end == 0) {
      write(0, FrameFile.encodeHeader(FrameFile.VERSION), FrameFile.HEADER_BYTES);
      end = FrameFile.HEADER_BYTES;
    }
    long offset = end;
    ByteBuffer.wrap(frame.array()).putLong(0, file.marker()).putLong(frame.limit(), ~file.marker());
    write(offset, frame.array(), frame.limit() + terminatorBytes);
    end = offset + frame.limit();
    length = Math.max(length, end + terminatorBytes);
    return offset;
  }

  /** Writes zeros up to {@code newLength}, so that later frames need no new blocks. */
  final void allocate(long newLength) throws IOException {
    try {
      while (length < newLength) {
        int size = (int) Math.min(ZEROS.length, newLength - length);
        write(length, ZEROS, size);
        length += size;
      }
    } catch (IOException e) {
      length = out.length();
      throw e;
    }
  }

  /** Zeroes the bytes that a failed {@link #append} of {@code size} bytes may have written. */
  final void erase(int size) throws IOException {
    for (int erasedBytes = 0; erasedBytes < size; erasedBytes += ZEROS.length) {
      write(end + erasedBytes, ZEROS, Math.min(ZEROS.length, size - erasedBytes));
    }
  }

  void write(long offset, byte[] bytes, int size) throws IOException {
    boolean isPositioned = position == offset;
    position = UNKNOWN;
    if (!isPositioned) {
      out.seek(offset);
    }
    out.write(bytes, 0, size);
    position = offset + size;
  }

  /**
   * Makes all earlier appends durable; concurrent callers share one sync. After a failure every
   * later call fails, because the operating system may have discarded the dirty pages.
   */
  final void force() throws IOException {
    awaitForce(/* joinsGroup= */ false);
  }

  /**
   * Like {@link #force}, for callers that append in a loop. Directly after a sync, it briefly waits
   * for the callers of that sync, who would otherwise always miss the next one.
   */
  final void forceInGroup() throws IOException {
    awaitForce(/* joinsGroup= */ true);
  }

  private void awaitForce(boolean joinsGroup) throws IOException {
    long targetEnd = end;
    boolean interrupted = false;
    forceLock.lock();
    try {
      waitingCount += joinsGroup && targetEnd > coveredEnd ? 1 : 0;
      while (forcedEnd < targetEnd) {
        long remainingNanos = groupDeadlineNanos - System.nanoTime();
        if (forcing) {
          forceCompleted.awaitUninterruptibly();
        } else if (!joinsGroup || waitingCount >= expectedCount || remainingNanos <= 0) {
          forceAsLeader();
        } else {
          try {
            forceCompleted.awaitNanos(remainingNanos);
          } catch (InterruptedException _) {
            interrupted = true;
          }
        }
      }
    } finally {
      forceLock.unlock();
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  final boolean hasFailed() {
    return failure != null;
  }

  void sync() throws IOException {
    forceChannel.force(false);
  }

  private void forceAsLeader() throws IOException {
    if (failure != null) {
      throw new IOException("An earlier force failed: " + failure, failure);
    }
    long syncedEnd = end;
    int groupSize = waitingCount;
    long startNanos = System.nanoTime();
    coveredEnd = syncedEnd;
    waitingCount = 0;
    forcing = true;
    forceLock.unlock();
    try {
      sync();
      forcedEnd = syncedEnd;
    } catch (IOException e) {
      failure = e;
      throw e;
    } finally {
      forceLock.lock();
      forcing = false;
      long nowNanos = System.nanoTime();
      expectedCount = groupSize + waitingCount;
      groupDeadlineNanos = nowNanos + Math.min(nowNanos - startNanos, MAX_GROUP_WAIT_NANOS);
      forceCompleted.signalAll();
    }
  }

  @Override
  public final void close() throws IOException {
    try (forceChannel) {
      out.close();
    }
  }
}
