package io.inorder.tools.scan;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A per-class cache, by class name. Classes mostly refer to others in the same package, so a small
 * bound suffices for any application size.
 */
@SuppressWarnings("serial") // Never serialized.
final class LruCache<V> extends LinkedHashMap<String, V> {
  private static final int MAX_ENTRY_COUNT = 2_000;

  LruCache() {
    super(MAX_ENTRY_COUNT, 0.75f, /* accessOrder= */ true);
  }

  @Override
  protected boolean removeEldestEntry(Map.Entry<String, V> eldest) {
    return size() > MAX_ENTRY_COUNT;
  }
}
