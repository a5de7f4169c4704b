package io.inorder.delivery.deferred.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name of a frame file: {@code NUMBER-MARKER.SUFFIX}. Each frame starts with the random marker,
 * so a reader can resynchronize after corruption and never parses record bytes as a frame. The
 * marker is in the name, which corruption of the contents cannot affect.
 */
record FrameFile(Path path, long number, long marker, String suffix) {
  /** "INORDER\n", the format version and its complement. */
  static final int HEADER_BYTES = 16;

  static final long MAGIC = 0x494e4f524445520aL;
  static final int VERSION = 1;

  /**
   * The version of a recycled file. Its frames end with a <i>terminator</i>, the marker's
   * complement, after which the previous contents remain.
   */
  static final int RECYCLED_VERSION = 2;

  private static final Pattern NAME = Pattern.compile("([0-9a-f]{16})-([0-9a-f]{16})\\.(.+)");

  static FrameFile withRandomMarker(Path directory, long number, String suffix) {
    // The first byte is non-zero, so a frame truncated to one byte differs from preallocated space.
    long marker = ThreadLocalRandom.current().nextLong() | Long.MIN_VALUE;
    HexFormat hex = HexFormat.of();
    String name = hex.toHexDigits(number) + "-" + hex.toHexDigits(marker) + "." + suffix;
    return new FrameFile(directory.resolve(name), number, marker, suffix);
  }

  /** Returns the files in {@code directory} whose names end with {@code nameSuffix}, by number. */
  static List<FrameFile> listFiles(Path directory, String nameSuffix) throws IOException {
    List<FrameFile> files = new ArrayList<>();
    for (Path path : FileOperations.listDirectory(directory)) {
      Matcher name = NAME.matcher(path.getFileName().toString());
      if (name.matches() && name.group(3).endsWith(nameSuffix)) {
        files.add(
            new FrameFile(
                path,
                HexFormat.fromHexDigitsToLong(name.group(1)),
                HexFormat.fromHexDigitsToLong(name.group(2)),
                name.group(3)));
      }
    }
    return files;
  }

  static byte[] encodeHeader(int version) {
    return ByteBuffer.allocate(HEADER_BYTES)
        .putLong(MAGIC)
        .putInt(version)
        .putInt(~version)
        .array();
  }
}
