package io.inorder.delivery.deferred.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The agent's data directory, locked against other agents until it is closed or the JVM exits. */
public final class DataDirectory implements Closeable {
  /**
   * Closing any descriptor of a file releases the process's lock, so no lock file is opened twice.
   */
  private static final Set<Path> LOCKED_DIRECTORIES = new HashSet<>();

  private final Path path;

  /** Unlike a {@code FileChannel}, an interrupt does not close it. */
  private final @Nullable AsynchronousFileChannel lock;

  private DataDirectory(Path path, @Nullable AsynchronousFileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  public static DataDirectory open(Path directory) throws DirectoryUnavailableException {
    try {
      FileOperations.createDirectory(directory, true);
      Path path = directory.toRealPath();
      if (!Files.isWritable(path)) {
        throw new IOException("it is read-only");
      }
      boolean empty = FileOperations.listDirectory(path).isEmpty();
      DataDirectory opened = new DataDirectory(path, acquireLock(path));
      opened.writePidAndRestrictAccess(empty);
      return opened;
    } catch (DirectoryUnavailableException e) {
      throw e;
    } catch (IOException e) {
      throw new DirectoryUnavailableException(
          "Cannot write to the directory %s (%s); set dir to a writable directory"
              .formatted(directory.toAbsolutePath(), e),
          false,
          e);
    }
  }

  /** Returns a view of {@code directory} without locking or creating it. */
  public static DataDirectory openReadOnly(Path directory) {
    return new DataDirectory(directory, null);
  }

  public Path getPath() {
    return path;
  }

  /** Returns the directory of pipeline {@code name}, which may not exist yet. */
  public Path getPipelineDirectory(String name) {
    String fileName = URLEncoder.encode(name, UTF_8).replace(".", "%2E").replace("*", "%2A");
    return path.resolve("pipelines").resolve(fileName);
  }

  /** Returns the names of all pipelines that have a directory. */
  public List<String> listPipelines() throws IOException {
    return FileOperations.listDirectory(path.resolve("pipelines")).stream()
        .filter(Files::isDirectory)
        .map(directory -> URLDecoder.decode(directory.getFileName().toString(), UTF_8))
        .toList();
  }

  @Override
  public void close() throws IOException {
    synchronized (LOCKED_DIRECTORIES) {
      if (lock != null && lock.isOpen()) {
        LOCKED_DIRECTORIES.remove(path);
        lock.close();
      }
    }
  }

  private static AsynchronousFileChannel acquireLock(Path directory) throws IOException {
    synchronized (LOCKED_DIRECTORIES) {
      if (LOCKED_DIRECTORIES.contains(directory)) {
        throw createInUseException(directory);
      }
      Path file = directory.resolve("lock");
      AsynchronousFileChannel channel = AsynchronousFileChannel.open(file, WRITE, CREATE);
      try {
        if (channel.tryLock() == null) {
          throw createInUseException(directory);
        }
      } catch (IOException e) {
        channel.close();
        throw e;
      }
      LOCKED_DIRECTORIES.add(directory);
      return channel;
    }
  }

  /**
   * Only logs a failure, which must not prevent recovery on a full disk or a mounted volume. A
   * non-empty directory such as /tmp keeps its permissions; its subdirectories are owner-only.
   */
  private void writePidAndRestrictAccess(boolean wasEmpty) {
    try {
      Files.writeString(path.resolve("pid"), Long.toString(ProcessHandle.current().pid()));
      if (wasEmpty && FileOperations.isPosix(path)) {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
      }
    } catch (IOException e) {
      LoggerFactory.getLogger("inorder")
          .warn("Cannot write the pid file or set the permissions of {}: {}", path, e.toString());
    }
  }

  private static DirectoryUnavailableException createInUseException(Path directory) {
    String lockOwner;
    try {
      lockOwner = "pid " + Long.parseLong(Files.readString(directory.resolve("pid")));
    } catch (IOException | NumberFormatException _) {
      lockOwner = "another JVM";
    }
    return new DirectoryUnavailableException(
        "The directory %s is in use by %s; give each JVM its own dir"
            .formatted(directory, lockOwner),
        true,
        null);
  }
}
