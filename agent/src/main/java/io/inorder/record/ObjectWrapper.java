package io.inorder.record;

import io.inorder.jvm.ModuleAccess;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An object that has the records, or the next wrapper, in one field. */
record ObjectWrapper(Field field) implements Wrapper {
  /** Returns the field named {@code segment}, or else the field whose value its getter returns. */
  static Optional<Field> findField(Object wrapper, String segment) {
    List<Field> fields = InstanceFactory.of(wrapper.getClass()).getFields();
    Object content = RecordPath.of(segment).read(wrapper);
    return fields.stream()
        .filter(field -> field.getName().equals(segment))
        .findFirst()
        .or(() ->
            fields.stream()
                .filter(field -> Wrapper.isSame(ModuleAccess.readField(field, wrapper), content))
                .findFirst());
  }

  @Override
  public @Nullable Object getContent(@Nullable Object wrapper) {
    return wrapper != null && field.getDeclaringClass().isInstance(wrapper)
        ? ModuleAccess.readField(field, wrapper)
        : null;
  }

  @Override
  public Object copyWithContent(Object wrapper, @Nullable Object content)
      throws ReflectiveOperationException {
    List<Field> fields = InstanceFactory.of(wrapper.getClass()).getFields();
    @Nullable Object[] values = new Object[fields.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] =
          fields.get(i).equals(field) ? content : ModuleAccess.readField(fields.get(i), wrapper);
    }
    return InstanceFactory.of(wrapper.getClass()).newInstance(values);
  }

  @Override
  public void copyExtraValues(Object copy, Object original) throws IllegalAccessException {
    for (Field other : InstanceFactory.of(original.getClass()).getFields()) {
      if (!other.equals(field) && !Modifier.isFinal(other.getModifiers())) {
        Object value = ModuleAccess.readField(other, copy);
        if (!Objects.equals(value, ModuleAccess.readField(other, original))) {
          other.set(original, value);
        }
      }
    }
  }

  @Override
  public void collectExtraValues(Object wrapper, List<@Nullable Object> extraValues) {
    for (Field other : InstanceFactory.of(wrapper.getClass()).getFields()) {
      if (!other.equals(field)) {
        extraValues.add(ModuleAccess.readField(other, wrapper));
      }
    }
  }
}
