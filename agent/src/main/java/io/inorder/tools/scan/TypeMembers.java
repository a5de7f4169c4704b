package io.inorder.tools.scan;

import java.lang.reflect.GenericSignatureFormatError;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.bytebuddy.description.field.FieldDescription;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDefinition;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.description.type.TypeDescription.Generic;

/**
 * The declared and inherited members of a type, with type arguments substituted. Supertypes that
 * are not in the jars are ignored.
 */
final class TypeMembers {
  static final Generic OBJECT = Generic.OfNonGenericType.ForLoadedType.of(Object.class);

  private TypeMembers() {}

  /**
   * Returns the result of {@code supplier}, or empty if it requires an absent or malformed class.
   */
  static <T> Optional<T> tryResolve(Supplier<T> supplier) {
    try {
      return Optional.of(supplier.get());
    } catch (RuntimeException | GenericSignatureFormatError _) {
      return Optional.empty();
    }
  }

  /** The type, its superclasses nearest first, then its interfaces. */
  static List<TypeDefinition> getHierarchy(TypeDefinition type) {
    Map<String, TypeDefinition> found = new LinkedHashMap<>();
    collectHierarchy(type, found);
    return List.copyOf(found.values());
  }

  /** Returns true if the jars contain {@code type} and all its supertypes. */
  static boolean isComplete(TypeDefinition type) {
    return getHierarchy(type).stream().allMatch(ancestor -> getSupertypes(ancestor).isPresent());
  }

  static boolean isSubtype(TypeDefinition type, Class<?> ancestor) {
    return getHierarchy(type).stream()
        .anyMatch(supertype -> getTypeName(supertype).equals(ancestor.getName()));
  }

  /** Excludes constructors, synthetic methods and overridden methods. */
  static List<MethodDescription> getMethods(TypeDefinition type) {
    Map<String, MethodDescription> bySignature = new LinkedHashMap<>();
    for (TypeDefinition ancestor : getHierarchy(type)) {
      for (MethodDescription method : getDeclaredMethods(ancestor)) {
        tryResolve(() -> method.getName() + getParameterTypes(method))
            .ifPresent(signature -> bySignature.putIfAbsent(signature, method));
      }
    }
    return List.copyOf(bySignature.values());
  }

  static List<MethodDescription> getDeclaredMethods(TypeDefinition type) {
    return tryResolve(() ->
            type.getDeclaredMethods().stream()
                .filter(method -> method.isMethod() && !method.isSynthetic())
                .map(MethodDescription.class::cast)
                .toList())
        .orElse(List.of());
  }

  static List<FieldDescription> getFields(TypeDefinition type) {
    List<FieldDescription> fields = new ArrayList<>();
    for (TypeDefinition ancestor : getHierarchy(type)) {
      tryResolve(() -> List.<FieldDescription>copyOf(ancestor.getDeclaredFields()))
          .ifPresent(fields::addAll);
    }
    fields.removeIf(FieldDescription::isSynthetic);
    return fields;
  }

  /** Returns the erased types, in configuration syntax. */
  static List<String> getParameterTypes(MethodDescription method) {
    return method.getParameters().asTypeList().asErasures().stream()
        .map(TypeDescription::getActualName)
        .toList();
  }

  /** Returns the element type of a collection, an {@code Iterable} or an array of objects. */
  static Optional<Generic> getElementType(Generic type) {
    Generic container = getUpperBound(type);
    if (container.isArray()) {
      Generic component = Objects.requireNonNull(container.getComponentType());
      return component.isPrimitive() ? Optional.empty() : Optional.of(getUpperBound(component));
    }
    if (!getTypeName(container).equals(Iterable.class.getName())
        && !isSubtype(container, Collection.class)) {
      return Optional.empty();
    }
    return Optional.of(
        getHierarchy(container).stream()
            .filter(ancestor -> getTypeName(ancestor).equals(Iterable.class.getName()))
            .findFirst()
            .map(iterable -> getFirstTypeArgument(iterable.asGenericType()))
            .orElse(OBJECT));
  }

  /** The upper bound of a wildcard or type variable; any other type as it is. */
  static Generic getUpperBound(Generic type) {
    return type.getSort().isWildcard() || type.getSort().isTypeVariable()
        ? getUpperBound(type.getUpperBounds().getFirst())
        : type;
  }

  static String getTypeName(TypeDefinition type) {
    return type.asErasure().getActualName();
  }

  static boolean isJdk(TypeDefinition type) {
    return type.isPrimitive() || type.isArray() || getTypeName(type).startsWith("java.");
  }

  static Generic getFirstTypeArgument(Generic type) {
    return type.getSort().isParameterized()
        ? getUpperBound(type.getTypeArguments().getFirst())
        : OBJECT;
  }

  private static void collectHierarchy(TypeDefinition type, Map<String, TypeDefinition> found) {
    if (found.putIfAbsent(getTypeName(type), type) == null) {
      getSupertypes(type).orElse(List.of()).forEach(parent -> collectHierarchy(parent, found));
    }
  }

  static Optional<List<Generic>> getSupertypes(TypeDefinition type) {
    return tryResolve(() ->
        Stream.concat(Stream.ofNullable(type.getSuperClass()), type.getInterfaces().stream())
            .toList());
  }
}
