package io.inorder.record;

import io.inorder.jvm.ModuleAccess;
import java.lang.reflect.Constructor;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A map that has the records, or the next wrapper, under one key. */
final class MapWrapper implements Wrapper {
  private final String key;
  private final Constructor<?> constructor;

  MapWrapper(Class<?> declaredType, String key) throws NoSuchMethodException {
    this.key = key;
    Class<?> concreteType =
        declaredType.isAssignableFrom(LinkedHashMap.class) ? LinkedHashMap.class : declaredType;
    constructor = ModuleAccess.makeAccessible(concreteType.getDeclaredConstructor());
  }

  @Override
  public @Nullable Object getContent(@Nullable Object wrapper) {
    return wrapper instanceof Map<?, ?> map ? map.get(key) : null;
  }

  @Override
  public Object copyWithContent(Object wrapper, @Nullable Object content)
      throws ReflectiveOperationException {
    Map<?, ?> original = (Map<?, ?>) wrapper;
    Object originalContent = original.get(key);
    @SuppressWarnings("unchecked") // The key and value types are erased.
    Map<Object, @Nullable Object> copy = (Map<Object, @Nullable Object>) constructor.newInstance();
    original.forEach(
        (name, value) -> copy.put(name, Wrapper.isSame(value, originalContent) ? content : value));
    copy.put(key, content);
    return copy;
  }

  @Override
  @SuppressWarnings("unchecked") // The key and value types are erased.
  public void copyExtraValues(Object copy, Object original) {
    var target = (Map<Object, @Nullable Object>) original;
    var source = (Map<Object, @Nullable Object>) copy;
    if (!source.keySet().containsAll(target.keySet())) {
      target.keySet().retainAll(source.keySet());
    }
    source.forEach((name, value) -> {
      if (!Wrapper.isSame(value, source.get(key)) && !Objects.equals(value, target.get(name))) {
        target.put(name, value);
      }
    });
  }

  @Override
  public void collectExtraValues(Object wrapper, List<@Nullable Object> extraValues) {
    Object content = getContent(wrapper);
    ((Map<?, ?>) wrapper)
        .entrySet().stream()
            .filter(entry -> !Wrapper.isSame(entry.getValue(), content))
            .sorted(Comparator.comparing(entry -> Objects.toString(entry.getKey())))
            .forEach(entry -> {
              extraValues.add(entry.getKey());
              extraValues.add(entry.getValue());
            });
  }
}
