package io.inorder.delivery.deferred.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.intercept.method.codec.CodecException;
import io.inorder.intercept.method.codec.RecordCodec;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeduplicationCacheTest {
  private static final RecordCodec CODEC =
      new RecordCodec(DeduplicationCacheTest.class.getClassLoader());
  private static final long NO_EXPIRY = Long.MAX_VALUE;

  record Pair(String left, String right) {}

  @Test
  void encodesEqualKeysOnlyForEqualIds() throws CodecException {
    List<ByteBuffer> keys = new ArrayList<>();
    for (Object id :
        List.of(
            49,
            "1",
            new byte[] {49},
            49.0,
            "Aa",
            "BB",
            "\ud800",
            "\ud801",
            "?",
            "",
            new byte[0],
            new UUID(0, 1),
            new UUID(1, 0),
            new Pair("a", "bc"),
            new Pair("ab", "c"),
            List.of("a", "bc"))) {
      keys.add(ByteBuffer.wrap(encodeKey(id)));
    }

    assertThat(keys).doesNotHaveDuplicates();
    assertThat(encodeKey(7)).isEqualTo(encodeKey(7L)).isEqualTo(encodeKey(BigInteger.valueOf(7)));
    assertThat(encodeKey(new Pair("a", "b"))).isEqualTo(encodeKey(new Pair("a", "b")));
  }

  /** A million 31-bit hashes collide hundreds of times. */
  @Test
  void distinguishesOneMillionIds() throws CodecException {
    DeduplicationCache cache = new DeduplicationCache(NO_EXPIRY, 64 << 20);
    int addedCount = 0;
    int readdedCount = 0;
    for (long id = 0; id < 1_000_000; id++) {
      addedCount += cache.add(encodeKey(id), 0) ? 1 : 0;
    }
    for (long id = 0; id < 1_000_000; id++) {
      readdedCount += cache.add(encodeKey(id), 0) ? 1 : 0;
    }

    assertThat(addedCount).isEqualTo(1_000_000);
    assertThat(readdedCount).isZero();
    assertThat(cache.getEarlyEvictionCount()).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 300, 5000})
  void evictsAndCountsOldestIdsAtMaxBytes(int padding) throws CodecException {
    long maxBytes = 1 << 20;
    DeduplicationCache cache = new DeduplicationCache(NO_EXPIRY, maxBytes);
    String prefix = "x".repeat(padding);
    int count = 5_000_000 / (padding + 10);
    long peakBytes = 0;
    for (int id = 0; id < count; id++) {
      cache.add(encodeKey(prefix + id), id);
      peakBytes = Math.max(peakBytes, cache.getSizeBytes());
    }

    assertThat(peakBytes).isBetween(maxBytes / 2, maxBytes);
    int oldestRetainedId = (int) cache.getEarlyEvictionCount();
    assertThat(cache.add(encodeKey(prefix + oldestRetainedId), count)).isFalse();
    assertThat(cache.add(encodeKey(prefix + (oldestRetainedId - 1)), count)).isTrue();
  }

  @Test
  void matchesModelUnderRandomAddsAndRemoves() {
    long maxAgeNanos = 6400;
    Random random = new Random(1);
    DeduplicationCache cache = new DeduplicationCache(maxAgeNanos, 64 << 20);
    Map<Integer, Long> addedAt = new HashMap<>();
    for (long nowNanos = -50_000; nowNanos < 150_000; nowNanos++) {
      int id = random.nextInt(5000);
      byte[] key = Arrays.copyOf(ByteBuffer.allocate(4).putInt(id).array(), 4 + id % 300);
      if (random.nextInt(10) == 0) {
        cache.remove(key);
        addedAt.remove(id);
        continue;
      }
      long ageNanos = addedAt.containsKey(id) ? nowNanos - addedAt.get(id) : NO_EXPIRY;
      if (cache.add(key, nowNanos)) {
        assertThat(ageNanos).as("age of an expired id").isGreaterThan(maxAgeNanos);
        addedAt.put(id, nowNanos);
      } else {
        assertThat(ageNanos)
            .as("age of a retained id")
            .isLessThanOrEqualTo(maxAgeNanos + maxAgeNanos / 64);
      }
    }
  }

  private static byte[] encodeKey(Object id) throws CodecException {
    return CODEC.encodeId(id);
  }
}
