package io.inorder.delivery.deferred.journal;

import static java.nio.file.StandardOpenOption.READ;

import java.io.File;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** File operations that use owner-only permissions and ignore interrupts. */
final class FileOperations {
  private FileOperations() {}

  /** Creates {@code directory} and its missing parents, durably if {@code force} is true. */
  static void createDirectory(Path directory, boolean force) throws IOException {
    Path parent = directory.toAbsolutePath().getParent();
    if (parent == null || Files.isDirectory(directory)) {
      return;
    }
    createDirectory(parent, force);
    Files.createDirectories(directory, toFileAttributes(directory, "rwx------"));
    if (force) {
      forceDirectory(parent);
    }
  }

  static void createFile(Path file) throws IOException {
    Files.createFile(file, toFileAttributes(file, "rw-------"));
  }

  /**
   * Makes the entries of {@code directory} durable. Windows cannot open a directory, nor needs to.
   */
  static void forceDirectory(Path directory) throws IOException {
    if (isPosix(directory)) {
      try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(directory, READ)) {
        channel.force(true);
      }
    }
  }

  /** Returns the entries sorted by name, or an empty list if {@code directory} does not exist. */
  static List<Path> listDirectory(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.sorted().toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  /** Returns the free space for {@code path}, which need not exist; unlimited if it is unknown. */
  static long getUsableBytes(Path path) {
    File file = path.toAbsolutePath().toFile();
    while (!file.exists() && file.getParentFile() != null) {
      file = file.getParentFile();
    }
    return file.getTotalSpace() == 0 ? Long.MAX_VALUE : file.getUsableSpace();
  }

  static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  private static FileAttribute<?>[] toFileAttributes(Path path, String permissions) {
    return isPosix(path)
        ? new FileAttribute<?>[] {
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions))
        }
        : new FileAttribute<?>[0];
  }
}
