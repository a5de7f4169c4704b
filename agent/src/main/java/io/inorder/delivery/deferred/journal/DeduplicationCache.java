package io.inorder.delivery.deferred.journal;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/**
 * An exact set of ids, bounded by age and size, that evicts the oldest first. Not thread-safe.
 *
 * <p>Keys are stored contiguously in pages that expire as a unit, so an id is retained for {@code
 * maxAgeNanos} and up to 1/64 longer. An open-addressing table holds each key's hash and offset. A
 * general-purpose cache allocates several objects per id, and would retain far fewer ids in {@code
 * maxBytes}.
 */
public final class DeduplicationCache {
  private static final int OFFSET_BITS = 12;
  private static final int PAGE_BYTES = 1 << OFFSET_BITS;
  private static final int PAGE_NUMBERS = 1 << (Integer.SIZE - OFFSET_BITS);
  private static final int PAGES_PER_AGE = 64;

  /** The page object, its array header and its entries in the two collections. */
  private static final int PAGE_OVERHEAD_BYTES = 128;

  /** The length byte that indicates that a four-byte length follows. */
  private static final int LONG_KEY = 0xff;

  private final long maxAgeNanos;
  private final long maxBytes;
  private final long seed = ThreadLocalRandom.current().nextLong();
  private final Deque<Page> pages = new ArrayDeque<>();
  private final Map<Integer, Page> pagesByNumber = new HashMap<>();

  /** Each slot is 0, or packs a non-zero hash, a page number and an offset. */
  private long[] slots = new long[64];

  private int size;
  private int nextPageNumber;
  private long pageBytes;
  private long earlyEvictionCount;

  public DeduplicationCache(long maxAgeNanos, long maxBytes) {
    this.maxAgeNanos = maxAgeNanos;
    this.maxBytes = Math.min(maxBytes, (long) PAGE_NUMBERS * PAGE_BYTES / 2);
  }

  /** Returns false if {@code key} is already present; its expiry time is then unchanged. */
  public boolean add(byte[] key, long nowNanos) {
    while (!pages.isEmpty() && nowNanos - pages.getFirst().lastAddedAtNanos > maxAgeNanos) {
      evictOldestPage();
    }
    int hash = computeHash(key, 0, key.length);
    if (findSlotIndex(key, hash) >= 0) {
      return false;
    }
    Page page = getOrAllocatePage(key.length + (key.length < LONG_KEY ? 1 : 5), nowNanos);
    ensureTableCapacity();
    insertSlot(encodeSlot(hash, page, page.bytes.position()));
    size++;
    if (key.length < LONG_KEY) {
      page.bytes.put((byte) key.length);
    } else {
      page.bytes.put((byte) LONG_KEY).putInt(key.length);
    }
    page.bytes.put(key);
    page.lastAddedAtNanos = Math.max(page.lastAddedAtNanos, nowNanos);
    return true;
  }

  public void remove(byte[] key) {
    int index = findSlotIndex(key, computeHash(key, 0, key.length));
    if (index >= 0) {
      deleteSlot(index);
    }
  }

  /** Returns the number of ids evicted before {@code maxAgeNanos} because of {@code maxBytes}. */
  public long getEarlyEvictionCount() {
    return earlyEvictionCount;
  }

  long getSizeBytes() {
    return pageBytes + (long) Long.BYTES * slots.length;
  }

  private Page getOrAllocatePage(int requiredBytes, long nowNanos) {
    Page lastPage = pages.peekLast();
    if (lastPage != null
        && lastPage.bytes.remaining() >= requiredBytes
        && nowNanos - lastPage.createdAtNanos <= maxAgeNanos / PAGES_PER_AGE) {
      return lastPage;
    }
    Page page = new Page(nextPageNumber, Math.max(PAGE_BYTES, requiredBytes), nowNanos);
    nextPageNumber = (nextPageNumber + 1) % PAGE_NUMBERS;
    pageBytes += page.getSizeBytes();
    while (!pages.isEmpty() && getSizeBytes() > maxBytes) {
      earlyEvictionCount += evictOldestPage();
    }
    pages.add(page);
    pagesByNumber.put(page.number, page);
    return page;
  }

  private void ensureTableCapacity() {
    while (size >= slots.length / 4 * 3) {
      long growthBytes = (long) Long.BYTES * slots.length;
      if (getSizeBytes() + growthBytes > maxBytes && pages.size() > 1) {
        earlyEvictionCount += evictOldestPage();
      } else {
        long[] oldSlots = slots;
        slots = new long[2 * oldSlots.length];
        Arrays.stream(oldSlots).filter(slot -> slot != 0).forEach(this::insertSlot);
      }
    }
  }

  /** Returns the number of ids evicted. */
  private int evictOldestPage() {
    Page page = pages.removeFirst();
    int previousSize = size;
    for (int offset = 0; offset < page.bytes.position(); offset = page.getKeyEnd(offset)) {
      int hash = computeHash(page.bytes.array(), page.getKeyStart(offset), page.getKeyEnd(offset));
      long slot = encodeSlot(hash, page, offset);
      for (int i = getInitialIndex(slot); slots[i] != 0; i = getNextIndex(i)) {
        if (slots[i] == slot) {
          deleteSlot(i);
          break;
        }
      }
    }
    pagesByNumber.remove(page.number);
    pageBytes -= page.getSizeBytes();
    return previousSize - size;
  }

  private int findSlotIndex(byte[] key, int hash) {
    for (int i = hash & (slots.length - 1); slots[i] != 0; i = getNextIndex(i)) {
      if ((int) (slots[i] >>> Integer.SIZE) == hash) {
        Page page = Objects.requireNonNull(pagesByNumber.get((int) slots[i] >>> OFFSET_BITS));
        int offset = (int) slots[i] & (PAGE_BYTES - 1);
        if (Arrays.equals(
            page.bytes.array(),
            page.getKeyStart(offset),
            page.getKeyEnd(offset),
            key,
            0,
            key.length)) {
          return i;
        }
      }
    }
    return -1;
  }

  private void insertSlot(long slot) {
    int i = getInitialIndex(slot);
    while (slots[i] != 0) {
      i = getNextIndex(i);
    }
    slots[i] = slot;
  }

  /** Backward-shift deletion, which needs no tombstones. */
  private void deleteSlot(int index) {
    int gap = index;
    int mask = slots.length - 1;
    for (int i = getNextIndex(gap); slots[i] != 0; i = getNextIndex(i)) {
      if (((i - getInitialIndex(slots[i])) & mask) >= ((i - gap) & mask)) {
        slots[gap] = slots[i];
        gap = i;
      }
    }
    slots[gap] = 0;
    size--;
  }

  private int getInitialIndex(long slot) {
    return (int) (slot >>> Integer.SIZE) & (slots.length - 1);
  }

  private int getNextIndex(int index) {
    return (index + 1) & (slots.length - 1);
  }

  private static long encodeSlot(int hash, Page page, int offset) {
    return ((long) hash << Integer.SIZE) | ((long) page.number << OFFSET_BITS) | offset;
  }

  /** Seeded, because ids are external input and could be chosen to collide. */
  private int computeHash(byte[] bytes, int from, int to) {
    long hash = seed;
    for (int i = from; i < to; i++) {
      hash = (hash ^ bytes[i]) * 0x9e3779b97f4a7c15L;
      hash ^= hash >>> 32;
    }
    return (int) hash | Integer.MIN_VALUE;
  }

  private static final class Page {
    final int number;
    final ByteBuffer bytes;
    final long createdAtNanos;
    long lastAddedAtNanos;

    Page(int number, int capacity, long nowNanos) {
      this.number = number;
      bytes = ByteBuffer.allocate(capacity);
      createdAtNanos = nowNanos;
      lastAddedAtNanos = nowNanos;
    }

    int getSizeBytes() {
      return bytes.capacity() + PAGE_OVERHEAD_BYTES;
    }

    int getKeyStart(int offset) {
      return offset + (Byte.toUnsignedInt(bytes.get(offset)) == LONG_KEY ? 5 : 1);
    }

    int getKeyEnd(int offset) {
      int length = Byte.toUnsignedInt(bytes.get(offset));
      return getKeyStart(offset) + (length == LONG_KEY ? bytes.getInt(offset + 1) : length);
    }
  }
}
