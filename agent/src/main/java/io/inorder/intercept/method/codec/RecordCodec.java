package io.inorder.intercept.method.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.inorder.delivery.deferred.journal.SerializedValues;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Encodes values so that decoding restores the same state, or throws. Values may be null and need
 * not be {@code Serializable}. Thread-safe.
 *
 * <p>Equal values give equal bytes if their sets and maps iterate in the same order. The first
 * values with a new set of classes are verified by decoding and comparing them; values with custom
 * serialization are verified on every call.
 */
public final class RecordCodec {
  /** The bundled Fory release. Fory does not guarantee that another release reads its output. */
  static final String FORY_VERSION = "1.7.8";

  private static final byte VERSION = 1;

  /** A version 1 encoding whose version byte is replaced by {@link #FORY_PREFIX}. */
  private static final byte VERSION_WITH_FORY = 2;

  private static final byte[] FORY_PREFIX =
      concatenate(
          new byte[] {VERSION_WITH_FORY, (byte) FORY_VERSION.length()},
          FORY_VERSION.getBytes(UTF_8));

  private static final int FIXED_HEADER_BYTES = 6;

  // The layouts.
  private static final byte TREE = 0;
  private static final byte GRAPH = 1;
  private static final byte COLUMNS = 2;

  /** Bounds the header caches if an application has many distinct sets of classes. */
  private static final int MAX_CACHED_HEADERS = 1024;

  private record HeaderKey(byte layout, Set<ClassMetadata> classes) {}

  private final ClassAllowlist allowlist;
  private final ForyPool writers;
  private final ForyPool readers;
  private final Map<HeaderKey, byte[]> verifiedHeaders = new ConcurrentHashMap<>();
  private final Map<ByteBuffer, Boolean> acceptedHeaders = new ConcurrentHashMap<>();

  /** Resolves classes with {@code loader}. */
  public RecordCodec(ClassLoader loader) {
    allowlist = new ClassAllowlist(loader);
    writers = new ForyPool(loader, name -> true);
    readers = new ForyPool(loader, allowlist::isAllowed);
  }

  /**
   * Initializes Fory on the calling thread (about 0.5 s of CPU time) unless {@code recordClass} is
   * flat.
   */
  public void warmUp(Class<?> recordClass) {
    if (ColumnarSerializer.of(recordClass) == null) {
      writers.read(false, writers.write(false, new Object[] {new Sample(1, "", List.of(1))}));
    }
  }

  /** Encodes {@code values} for storage, including {@link #FORY_VERSION} if Fory is used. */
  public SerializedValues encode(@Nullable Object[] values) throws CodecException {
    SerializedValues encoded = encodeKey(values);
    return encoded.bytes()[1] == COLUMNS ? encoded : replacePrefix(encoded, 1, FORY_PREFIX);
  }

  /** Encodes {@code values} for comparison, without Fory's version, which must not change a key. */
  public SerializedValues encodeKey(@Nullable Object[] values) throws CodecException {
    try {
      ColumnarSerializer columns = ColumnarSerializer.of(values);
      HeaderKey headerKey =
          columns == null
              ? validateAndClassify(values)
              : new HeaderKey(COLUMNS, Set.of(columns.metadata));
      byte[] verifiedHeader = verifiedHeaders.get(headerKey);
      byte[] header = verifiedHeader != null ? verifiedHeader : encodeHeader(headerKey);
      SerializedValues encoded =
          new SerializedValues(
              columns == null
                  ? concatenate(header, writers.write(headerKey.layout == GRAPH, values))
                  : columns.write(header, values));
      if (verifiedHeader == null || (columns == null && !isFieldBased(headerKey))) {
        requireEqualState(values, decode(encoded));
        putBounded(verifiedHeaders, headerKey, header);
      }
      return encoded;
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      throw createException("encoding " + getFirstClassName(values), e);
    }
  }

  /** Returns a key that is equal only for equal ids. Integers of different widths can be equal. */
  public byte[] encodeId(Object id) throws CodecException {
    return IdEncoder.encode(id, this);
  }

  /**
   * Decodes values, instantiating only JDK data types and classes listed in manifests. A class may
   * have added fields or removed fields, but not both, and no field may have changed its type.
   */
  public @Nullable Object[] decode(SerializedValues encoded) throws CodecException {
    byte[] bytes = encoded.bytes();
    if (bytes.length < 2 || bytes[0] != VERSION_WITH_FORY) {
      return decodeVersionOne(encoded);
    }
    int prefixLength = Math.min(bytes.length, 2 + Byte.toUnsignedInt(bytes[1]));
    try {
      return decodeVersionOne(replacePrefix(encoded, prefixLength, new byte[] {VERSION}));
    } catch (CodecException e) {
      String storedVersion = new String(bytes, 2, prefixLength - 2, UTF_8);
      throw storedVersion.equals(FORY_VERSION)
          ? e
          : new CodecException(
              "%s; the records were encoded by Fory %s and this agent has Fory %s"
                  .formatted(e.getMessage(), storedVersion, FORY_VERSION));
    }
  }

  private static SerializedValues replacePrefix(
      SerializedValues encoded, int length, byte[] prefix) {
    int suffixLength = encoded.size() - length;
    return new SerializedValues(
        ByteBuffer.allocate(prefix.length + suffixLength)
            .put(prefix)
            .put(encoded.bytes(), length, suffixLength)
            .array());
  }

  private @Nullable Object[] decodeVersionOne(SerializedValues encoded) throws CodecException {
    try {
      ByteBuffer bytes = ByteBuffer.wrap(encoded.bytes());
      if (bytes.get(0) != VERSION) {
        throw new CodecException(
            "the records are in format " + bytes.get(0) + ", which needs a newer agent");
      }
      int start = FIXED_HEADER_BYTES + bytes.getInt(2);
      if (!acceptedHeaders.containsKey(bytes.slice(0, start))) {
        byte[] header = Arrays.copyOf(encoded.bytes(), start);
        allowlist.addManifest(
            new String(header, FIXED_HEADER_BYTES, start - FIXED_HEADER_BYTES, UTF_8));
        putBounded(acceptedHeaders, ByteBuffer.wrap(header), true);
      }
      byte layout = bytes.get(1);
      return layout == COLUMNS
          ? ColumnarSerializer.read(bytes.position(start), allowlist)
          : readers.read(
              layout == GRAPH, Arrays.copyOfRange(encoded.bytes(), start, encoded.size()));
    } catch (ReflectiveOperationException
        | RuntimeException
        | LinkageError
        | StackOverflowError e) {
      throw createException("decoding", e);
    }
  }

  /**
   * Returns {@code records} in the state that {@code encoded} captured. Immutable records are not
   * copied; if all are immutable, returns {@code records} itself.
   */
  public @Nullable Object[] createSnapshot(@Nullable Object[] records, SerializedValues encoded)
      throws CodecException {
    if (areImmutable(records)) {
      return records;
    }
    @Nullable Object[] copies = decode(encoded);
    for (int i = 0; i < records.length; i++) {
      Object record = records[i];
      if (record != null && ClassMetadata.of(record.getClass()).immutable) {
        copies[i] = record;
      }
    }
    return copies;
  }

  /** Returns true if all {@code records} are deeply immutable. */
  public boolean areImmutable(@Nullable Object[] records) {
    Class<?> previousClass = null;
    try {
      for (Object record : records) {
        if (record != null && record.getClass() != previousClass) {
          previousClass = record.getClass();
          if (!ClassMetadata.of(previousClass).immutable) {
            return false;
          }
        }
      }
      return true;
    } catch (LinkageError _) {
      return false;
    }
  }

  /** Compares fields and contents recursively, without calling an application's {@code equals}. */
  public boolean hasEqualState(@Nullable Object a, @Nullable Object b) {
    return ObjectGraphComparator.findDifference(a, b) == null;
  }

  /**
   * Returns true if a copy of {@code value} is equivalent to it: it references neither a handle nor
   * a mutable object that is compared by identity.
   */
  public boolean isValue(@Nullable Object value) {
    try {
      for (ClassMetadata metadata :
          ObjectGraphValidator.validate(new @Nullable Object[] {value}).getVisitedClasses()) {
        boolean comparedByValue =
            metadata.definesEquals
                || metadata.type.isArray()
                || metadata.type == Class.class
                || (metadata.immutable && !metadata.fields.isEmpty());
        if (!comparedByValue) {
          return false;
        }
      }
      return true;
    } catch (CodecException | RuntimeException | LinkageError _) {
      return false;
    }
  }

  private static HeaderKey validateAndClassify(@Nullable Object[] values) throws CodecException {
    ObjectGraphValidator validator = ObjectGraphValidator.validate(values);
    return new HeaderKey(
        validator.hasSharedReferences() ? GRAPH : TREE, Set.copyOf(validator.getVisitedClasses()));
  }

  private static byte[] encodeHeader(HeaderKey headerKey) {
    byte[] manifest = SchemaManifest.format(headerKey.classes).getBytes(UTF_8);
    return ByteBuffer.allocate(FIXED_HEADER_BYTES + manifest.length)
        .put(VERSION)
        .put(headerKey.layout)
        .putInt(manifest.length)
        .put(manifest)
        .array();
  }

  private static byte[] concatenate(byte[] header, byte[] payload) {
    return ByteBuffer.allocate(header.length + payload.length).put(header).put(payload).array();
  }

  private static boolean isFieldBased(HeaderKey headerKey) {
    return headerKey.classes.stream().allMatch(metadata -> metadata.fieldBased);
  }

  private static void requireEqualState(@Nullable Object[] values, @Nullable Object[] copies)
      throws CodecException {
    for (int i = 0; i < values.length; i++) {
      String difference = ObjectGraphComparator.findDifference(values[i], copies[i]);
      if (difference != null) {
        throw new CodecException(difference + " differs after encoding and decoding");
      }
    }
  }

  private static <K, V> void putBounded(Map<K, V> cache, K key, V value) {
    if (cache.size() >= MAX_CACHED_HEADERS) {
      cache.clear();
    }
    cache.put(key, value);
  }

  private static String getFirstClassName(@Nullable Object[] values) {
    return Arrays.stream(values)
        .filter(Objects::nonNull)
        .findFirst()
        .map(value -> value.getClass().getName())
        .orElse("nulls");
  }

  /** Includes only the class of {@code cause}, whose message may contain record contents. */
  private static CodecException createException(String action, Throwable cause) {
    return new CodecException(action + " failed with " + cause.getClass().getName());
  }

  private record Sample(long number, String text, List<Integer> list) {}
}
