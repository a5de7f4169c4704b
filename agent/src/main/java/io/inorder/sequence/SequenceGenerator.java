package io.inorder.sequence;

import io.inorder.config.Config;
import io.inorder.config.GlobalKeys;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Generates increasing non-negative numbers, with gaps. They follow the clock's seconds, so they
 * normally increase across a restart too. Thread-safe; never blocks on the database.
 *
 * <p>Table numbers are unique among all JVMs that share the table. Local numbers, used while no
 * range is prefetched, never equal table numbers; those of two JVMs collide with a probability of 1
 * in 32,768.
 */
public final class SequenceGenerator {
  /** Small, so that the generator returns to table numbers soon after an outage. */
  private static final int FALLBACK_CHUNK_SIZE = 100;

  private final SequenceLayout layout;
  private final int chunkSize;
  private final @Nullable RangePrefetcher prefetcher;
  private volatile Cursor cursor = new Cursor(new AtomicLong(), 0);

  private record Cursor(AtomicLong next, long end) {}

  SequenceGenerator(SequenceLayout layout, int chunkSize, @Nullable SequenceTable table) {
    this.layout = layout;
    this.chunkSize = chunkSize;
    this.prefetcher = table == null ? null : new RangePrefetcher(table, layout, chunkSize);
  }

  /**
   * Applies the {@code sequence.*} settings. A table is used only after {@link #setDriverLoader}.
   */
  public static SequenceGenerator from(Config config) {
    SequenceTable table =
        config
            .get(GlobalKeys.SEQUENCE_JDBC_URL)
            .map(url ->
                new SequenceTable(
                    url,
                    config.get(GlobalKeys.SEQUENCE_USER).orElse(null),
                    config.get(GlobalKeys.SEQUENCE_PASSWORD).orElse(null)))
            .orElse(null);
    return new SequenceGenerator(
        createRandomLayout(), config.get(GlobalKeys.SEQUENCE_CHUNK), table);
  }

  /**
   * Starts prefetching from the table, if one is configured, with a JDBC driver of {@code loader}.
   * Does not block. A later call takes effect only while the table is unavailable, or after {@code
   * loader} was collected.
   */
  public void setDriverLoader(ClassLoader loader) {
    if (prefetcher != null) {
      prefetcher.setDriverLoader(loader);
    }
  }

  public long next() {
    return next(1);
  }

  /** Returns the first of {@code count} consecutive numbers. */
  public long next(int count) {
    while (true) {
      Cursor current = cursor;
      long first = current.next.getAndAdd(count);
      if (first + count <= current.end) {
        return first;
      }
      replaceCursor(current, count);
    }
  }

  @SuppressWarnings("ReferenceEquality") // Detects a replacement by another thread.
  private synchronized void replaceCursor(Cursor exhausted, int minCount) {
    if (cursor != exhausted) {
      return;
    }
    Range range = prefetcher == null ? null : prefetcher.getRange(minCount);
    if (range == null) {
      range =
          layout.allocateLocalRange(
              exhausted.end, minCount, prefetcher == null ? chunkSize : FALLBACK_CHUNK_SIZE);
    }
    if (prefetcher != null) {
      prefetcher.markUsedUpTo(range.end());
    }
    cursor = new Cursor(new AtomicLong(range.first()), range.end());
  }

  private static SequenceLayout createRandomLayout() {
    return new SequenceLayout(
        ThreadLocalRandom.current().nextInt(SequenceLayout.NODE_COUNT), System::currentTimeMillis);
  }
}
