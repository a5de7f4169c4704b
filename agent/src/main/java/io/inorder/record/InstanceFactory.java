package io.inorder.record;

import io.inorder.jvm.ClassValues;
import io.inorder.jvm.ModuleAccess;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Creates instances of a class from field values. A record class is created by its canonical
 * constructor. No other constructor runs, since it could allocate an id or register the instance.
 */
public final class InstanceFactory {
  private static final ClassValue<InstanceFactory> FACTORY_BY_CLASS =
      ClassValues.of(InstanceFactory::new);

  private final boolean isRecord;
  private final List<Field> fields;
  private final @Nullable Object[] defaultValues;
  private final Constructor<?> constructor;

  private InstanceFactory(Class<?> type) {
    isRecord = type.isRecord();
    fields =
        isRecord
            ? Arrays.stream(type.getRecordComponents())
                .map(component ->
                    Objects.requireNonNull(MemberLookup.findField(type, component.getName())))
                .toList()
            : MemberLookup.getInstanceFields(type);
    fields.forEach(ModuleAccess::makeAccessible);
    Class<?>[] fieldTypes = fields.stream().map(Field::getType).toArray(Class<?>[]::new);
    defaultValues =
        Arrays.stream(fieldTypes)
            .map(fieldType -> Array.get(Array.newInstance(fieldType, 1), 0))
            .toArray();
    try {
      constructor =
          isRecord
              ? ModuleAccess.makeAccessible(type.getDeclaredConstructor(fieldTypes))
              : getSerializationConstructor(type);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  public static InstanceFactory of(Class<?> type) {
    return FACTORY_BY_CLASS.get(type);
  }

  /** Returns all instance fields, accessible, in the order that {@link #newInstance} expects. */
  public List<Field> getFields() {
    return fields;
  }

  /** Returns a new array with the default value (zero, false or null) of each field. */
  public @Nullable Object[] newDefaultValues() {
    return defaultValues.clone();
  }

  public Object newInstance(@Nullable Object[] values) throws ReflectiveOperationException {
    if (isRecord) {
      return constructor.newInstance(values);
    }
    Object instance = constructor.newInstance();
    for (int i = 0; i < values.length; i++) {
      fields.get(i).set(instance, values[i]);
    }
    return instance;
  }

  /** Uses reflection: a direct reference causes a compiler warning that cannot be suppressed. */
  private static Constructor<?> getSerializationConstructor(Class<?> type)
      throws ReflectiveOperationException {
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    return (Constructor<?>)
        factory
            .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
            .invoke(
                factory.getMethod("getReflectionFactory").invoke(null),
                type,
                Object.class.getConstructor());
  }
}
