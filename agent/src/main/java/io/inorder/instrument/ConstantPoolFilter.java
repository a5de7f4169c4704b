package io.inorder.instrument;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Collection;

/**
 * Tests whether a class file references one of the given types or declares a member with one of the
 * given names, without parsing it. It runs for every class that the application loads, and rejects
 * most.
 */
final class ConstantPoolFilter {
  private static final int POOL_COUNT_OFFSET = 8;
  private static final int UTF8 = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int LENGTH_BUCKET_COUNT = 64;

  /** The fields, then the methods. */
  private static final int MEMBER_TABLE_COUNT = 2;

  /** Bytes in a constant, by its tag (JVMS 4.4); 0 where the tag has no fixed size. */
  private static final int[] CONSTANT_SIZES = {
    0, 0, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3
  };

  /** The names are indexed by their length, so that a constant is compared with few. */
  private final byte[][][] types;

  private final byte[][][] members;

  ConstantPoolFilter(Collection<String> internalTypeNames, Collection<String> memberNames) {
    types = encodeNames(internalTypeNames);
    members = encodeNames(memberNames);
  }

  /** An unknown constant tag, from a later Java version, counts as a match. */
  boolean matches(byte[] classFile) {
    int constantCount = readUnsignedShort(classFile, POOL_COUNT_OFFSET);
    boolean[] isMemberName = null;
    int offset = POOL_COUNT_OFFSET + 2;
    for (int constant = 1; constant < constantCount; constant++) {
      int tag = classFile[offset] & 0xFF;
      if (tag == UTF8) {
        int length = readUnsignedShort(classFile, offset + 1);
        offset += 3;
        if (containsName(types, classFile, offset, length)) {
          return true;
        }
        if (containsName(members, classFile, offset, length)) {
          isMemberName = isMemberName == null ? new boolean[constantCount] : isMemberName;
          isMemberName[constant] = true;
        }
        offset += length;
      } else if (tag >= CONSTANT_SIZES.length || CONSTANT_SIZES[tag] == 0) {
        return true;
      } else {
        offset += CONSTANT_SIZES[tag];
        if (tag == LONG || tag == DOUBLE) {
          constant++;
        }
      }
    }
    return isMemberName != null && declaresAny(isMemberName, classFile, offset);
  }

  /**
   * Most classes that contain a name such as {@code append} only call it (JVMS 4.1, 4.5 to 4.7).
   */
  private static boolean declaresAny(boolean[] isMemberName, byte[] classFile, int poolEnd) {
    int offset = poolEnd + 8 + 2 * readUnsignedShort(classFile, poolEnd + 6);
    for (int table = 0; table < MEMBER_TABLE_COUNT; table++) {
      int memberCount = readUnsignedShort(classFile, offset);
      offset += 2;
      for (int member = 0; member < memberCount; member++) {
        if (isMemberName[readUnsignedShort(classFile, offset + 2)]) {
          return true;
        }
        int attributeCount = readUnsignedShort(classFile, offset + 6);
        offset += 8;
        for (int attribute = 0; attribute < attributeCount; attribute++) {
          offset +=
              6
                  + (readUnsignedShort(classFile, offset + 2) << 16
                      | readUnsignedShort(classFile, offset + 4));
        }
      }
    }
    return false;
  }

  private static byte[][][] encodeNames(Collection<String> names) {
    byte[][][] namesByLength = new byte[LENGTH_BUCKET_COUNT][0][];
    for (String name : names) {
      byte[] encoded = name.getBytes(UTF_8);
      int bucket = encoded.length % LENGTH_BUCKET_COUNT;
      namesByLength[bucket] =
          Arrays.copyOf(namesByLength[bucket], namesByLength[bucket].length + 1);
      namesByLength[bucket][namesByLength[bucket].length - 1] = encoded;
    }
    return namesByLength;
  }

  private static boolean containsName(
      byte[][][] namesByLength, byte[] classFile, int offset, int length) {
    for (byte[] name : namesByLength[length % LENGTH_BUCKET_COUNT]) {
      if (name[name.length - 1] == classFile[offset + length - 1]
          && Arrays.equals(name, 0, name.length, classFile, offset, offset + length)) {
        return true;
      }
    }
    return false;
  }

  private static int readUnsignedShort(byte[] bytes, int offset) {
    return (bytes[offset] & 0xFF) << 8 | (bytes[offset + 1] & 0xFF);
  }
}
