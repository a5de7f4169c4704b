package io.inorder.record;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An array or varargs. */
final class ArrayContainer implements RecordContainer {
  private final Class<?> declaredElementType;

  ArrayContainer(Class<?> declaredType) {
    declaredElementType = declaredType.isArray() ? declaredType.getComponentType() : Object.class;
  }

  @Override
  public int size(@Nullable Object value) {
    return value instanceof Object[] array ? array.length : 0;
  }

  @Override
  public @Nullable Object[] getRecords(Object value) {
    Object[] array = (Object[]) value;
    return Arrays.copyOf(array, array.length, Object[].class);
  }

  /** Keeps the element type of {@code template} if possible: a generic writer may cast to it. */
  @Override
  public Object withRecords(@Nullable Object template, @Nullable Object[] records) {
    Class<?> elementType = Objects.requireNonNull(template).getClass().getComponentType();
    for (Object record : records) {
      if (record != null && !elementType.isInstance(record)) {
        elementType = declaredElementType;
      }
    }
    Object array = Array.newInstance(elementType, records.length);
    System.arraycopy(records, 0, array, 0, records.length);
    return array;
  }

  @Override
  public void replaceRecords(Object value, @Nullable Object[] records) {
    System.arraycopy(records, 0, value, 0, Math.min(records.length, size(value)));
  }

  @Override
  public void clear(Object value) {
    Arrays.fill((Object[]) value, null);
  }
}
