package io.inorder.record;

import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What {@link SignatureRules} and {@link ContainerRules} need of a type, which the agent has loaded
 * and the commands read from a class file. An absent type has only a name.
 */
public interface TypeInfo {
  /** Returns the name as {@link Class#getTypeName} spells it. */
  String getName();

  int getModifiers();

  /** Returns the direct supertypes. */
  List<TypeInfo> getSupertypes();

  /** Returns the descriptors of the abstract methods that the type itself declares. */
  List<String> getAbstractMethodDescriptors();

  boolean declaresInstanceFields();

  boolean hasDefaultConstructor();

  default boolean isInterface() {
    return Modifier.isInterface(getModifiers());
  }

  default boolean isArray() {
    return getName().endsWith("[]");
  }

  /** Tests this type and all its supertypes. An array type matches nothing. */
  default boolean matchesInHierarchy(Predicate<TypeInfo> predicate) {
    return !isArray()
        && (predicate.test(this)
            || getSupertypes().stream().anyMatch(parent -> parent.matchesInHierarchy(predicate)));
  }

  default boolean isSubtypeOf(Class<?> ancestor) {
    return matchesInHierarchy(type -> type.getName().equals(ancestor.getName()));
  }

  /** The description of a loaded class. */
  record Loaded(Class<?> type) implements TypeInfo {
    @Override
    public String getName() {
      return type.getTypeName();
    }

    @Override
    public int getModifiers() {
      return type.getModifiers();
    }

    @Override
    public List<TypeInfo> getSupertypes() {
      return Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()))
          .<TypeInfo>map(Loaded::new)
          .toList();
    }

    @Override
    public List<String> getAbstractMethodDescriptors() {
      try {
        return Arrays.stream(type.getDeclaredMethods())
            .filter(method -> Modifier.isAbstract(method.getModifiers()))
            .map(method ->
                MethodType.methodType(method.getReturnType(), method.getParameterTypes())
                    .descriptorString())
            .toList();
      } catch (LinkageError _) {
        return List.of(); // A signature refers to an optional dependency that is absent.
      }
    }

    @Override
    public boolean declaresInstanceFields() {
      return Arrays.stream(type.getDeclaredFields())
          .anyMatch(field -> !Modifier.isStatic(field.getModifiers()));
    }

    @Override
    public boolean hasDefaultConstructor() {
      return Arrays.stream(type.getDeclaredConstructors())
          .anyMatch(constructor -> constructor.getParameterCount() == 0);
    }
  }
}
