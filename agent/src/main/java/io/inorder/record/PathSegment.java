package io.inorder.record;

import java.lang.ref.WeakReference;

/** One name in a path, with a cached accessor per class. Thread-safe. */
final class PathSegment extends ClassValue<PropertyAccessor> {
  final String name;
  final int index;

  /** Most paths see only one class. Weak, since an accessor retains its class loader. */
  private WeakReference<PropertyAccessor> firstAccessor = new WeakReference<>(null);

  private final boolean isColumnName;

  /** A column name also matches a property that differs in case and underscores. */
  PathSegment(String name, boolean isColumnName) {
    this.isColumnName = isColumnName;
    this.name = name;
    this.index = PropertyAccessor.parseIndex(name);
  }

  PropertyAccessor getAccessor(Object target) {
    PropertyAccessor cached = firstAccessor.get();
    if (cached != null && cached.type == target.getClass()) {
      return cached;
    }
    PropertyAccessor found = get(target.getClass());
    if (cached == null && found.kind != PropertyAccessor.Kind.MISSING) {
      firstAccessor = new WeakReference<>(found);
    }
    return found;
  }

  @Override
  protected PropertyAccessor computeValue(Class<?> type) {
    String property =
        isColumnName
            ? MemberLookup.listPropertyNames(type).stream()
                .filter(candidate -> RecordPath.matchesColumn(candidate, name))
                .findFirst()
                .orElse(name)
            : name;
    return PropertyAccessor.of(type, property);
  }
}
