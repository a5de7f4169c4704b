package io.inorder.delivery.deferred.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeduplicationLogTest {
  private static final long MINUTE_NANOS = Duration.ofMinutes(1).toNanos();
  private static final long MAX_BYTES = 64 << 10;

  @TempDir Path directory;
  private Instant now = Instant.parse("2024-01-01T00:00:00Z");

  @Test
  void restoresIdsWithRemainingLifetime() {
    try (DeduplicationLog log = openLog()) {
      log.append(List.of(encodeKey("expired")));
      now = now.plusNanos(5 * MINUTE_NANOS);
      log.append(List.of(encodeKey("a"), encodeKey("b")));
    }
    now = now.plusNanos(6 * MINUTE_NANOS);

    DeduplicationCache cache = loadCache();

    assertThat(cache.add(encodeKey("expired"), 0)).isTrue();
    assertThat(cache.add(encodeKey("a"), 3 * MINUTE_NANOS)).isFalse();
    assertThat(cache.add(encodeKey("b"), 5 * MINUTE_NANOS)).isTrue();
  }

  @Test
  void retainsIdsWhenClockMovesBack() {
    try (DeduplicationLog log = openLog()) {
      log.append(List.of(encodeKey("a")));
      now = now.minusNanos(60 * MINUTE_NANOS);
      log.append(List.of(encodeKey("b")));
    }

    DeduplicationCache cache = loadCache();

    assertThat(List.of(encodeKey("a"), encodeKey("b"))).noneMatch(key -> cache.add(key, 0));
  }

  @Test
  void boundsFilesBySizeAndAge() throws IOException {
    Path pipelineDirectory = DataDirectory.openReadOnly(directory).getPipelineDirectory("orders");
    try (DeduplicationLog log = openLog()) {
      for (int id = 0; id < 20_000; id++) {
        log.append(List.of(encodeKey("id " + id)));
      }
      assertThat(TestCalls.getTotalBytes(pipelineDirectory))
          .isBetween(MAX_BYTES / 2, MAX_BYTES * 9 / 8 + 100);
      assertThat(loadCache().add(encodeKey("id 19500"), 0)).isFalse();

      for (int minute = 0; minute < 15; minute++) {
        now = now.plusNanos(MINUTE_NANOS);
        log.append(List.of(encodeKey("minute " + minute)));
      }
      assertThat(TestCalls.getTotalBytes(pipelineDirectory)).isLessThan(1000);
    }
  }

  @Test
  void resumesAfterWriteFailure() throws IOException {
    Path conflictingFile = Files.createFile(directory.resolve("pipelines"));
    try (DeduplicationLog log = openLog()) {
      log.append(List.of(encodeKey("lost")));
      Files.delete(conflictingFile);
      log.append(List.of(encodeKey("kept")));
    }

    assertThat(loadCache().add(encodeKey("lost"), 0)).isTrue();
    assertThat(loadCache().add(encodeKey("kept"), 0)).isFalse();
  }

  private DeduplicationLog openLog() {
    return new DeduplicationLog(
        DataDirectory.openReadOnly(directory), "orders", 10 * MINUTE_NANOS, MAX_BYTES, () -> now);
  }

  private DeduplicationCache loadCache() {
    DeduplicationCache cache = new DeduplicationCache(10 * MINUTE_NANOS, 1 << 20);
    try (DeduplicationLog log = openLog()) {
      log.loadInto(cache, 0);
    }
    return cache;
  }

  private static byte[] encodeKey(String id) {
    return id.getBytes(UTF_8);
  }
}
