package io.inorder.record;

import io.inorder.jvm.ModuleAccess;
import io.inorder.passthrough.PassThroughException;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A collection, rebuilt as a mutable, insertion-ordered instance of the declared type. */
final class CollectionContainer implements RecordContainer {
  private final Class<?> concreteType;
  private final Constructor<?> constructor;

  CollectionContainer(Class<?> declaredType, Collection<?> sample)
      throws PassThroughException, NoSuchMethodException {
    if (isConcurrentQueue(sample)) {
      throw ContainerRules.createShapeException(
          ContainerRules.describeConcurrentQueue(sample.getClass().getName()));
    }
    // An erased type parameter does not show which type the writer casts its argument to.
    Class<?> requiredType =
        declaredType == Object.class ? getCollectionInterface(sample) : declaredType;
    PassThroughException.throwIfPresent(
        ContainerRules.check(new TypeInfo.Loaded(requiredType)).orElse(null));
    concreteType =
        ContainerRules.STANDARD_TYPES.stream()
            .filter(requiredType::isAssignableFrom)
            .findFirst()
            .orElse(requiredType);
    constructor = ModuleAccess.makeAccessible(concreteType.getDeclaredConstructor());
  }

  private static Class<?> getCollectionInterface(Collection<?> sample) {
    return sample instanceof Set ? Set.class : sample instanceof Queue ? Queue.class : List.class;
  }

  private static boolean isConcurrentQueue(Collection<?> collection) {
    return collection instanceof Queue
        && ContainerRules.CONCURRENT_QUEUES.stream()
            .anyMatch(queueType -> queueType.isInstance(collection));
  }

  @Override
  public int size(@Nullable Object value) {
    return value instanceof Collection<?> collection && !isConcurrentQueue(collection)
        ? collection.size()
        : 0;
  }

  @Override
  public @Nullable Object[] getRecords(Object value) {
    return ((Collection<?>) value).toArray();
  }

  @Override
  public Object withRecords(@Nullable Object template, @Nullable Object[] records)
      throws ReflectiveOperationException {
    if (concreteType == ArrayList.class) {
      return new ArrayList<>(Arrays.asList(records));
    }
    @SuppressWarnings("unchecked") // The element type is erased.
    Collection<@Nullable Object> collection =
        (Collection<@Nullable Object>) constructor.newInstance();
    collection.addAll(Arrays.asList(records));
    if (collection.size() != records.length) {
      throw new IllegalArgumentException(
          "A " + concreteType.getName() + " would drop equal records");
    }
    return collection;
  }

  @Override
  public int countFitting(@Nullable Object[] records) {
    if (!Set.class.isAssignableFrom(concreteType)) {
      return records.length;
    }
    Set<@Nullable Object> seen = new HashSet<>();
    return (int) Arrays.stream(records).takeWhile(seen::add).count();
  }

  @Override
  public boolean isStandard(Object value) {
    String name = value.getClass().getName();
    return MemberLookup.isJdkClass(value.getClass())
        || name.startsWith("com.google.common.collect.")
        || name.startsWith("kotlin.collections.");
  }

  @Override
  @SuppressWarnings("unchecked") // The element type is erased.
  public void replaceRecords(Object value, @Nullable Object[] records) {
    var collection = (Collection<@Nullable Object>) value;
    if (collection instanceof List<@Nullable Object> list && list.size() == records.length) {
      Collections.copy(list, Arrays.asList(records));
    } else {
      collection.clear();
      Collections.addAll(collection, records);
    }
  }

  @Override
  public void clear(Object value) {
    ((Collection<?>) value).clear();
  }
}
