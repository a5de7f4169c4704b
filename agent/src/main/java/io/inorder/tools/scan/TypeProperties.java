package io.inorder.tools.scan;

import io.inorder.record.RecordPath;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import net.bytebuddy.description.field.FieldDescription;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDefinition;
import net.bytebuddy.description.type.TypeDescription.Generic;

/** The properties of one type, resolved as {@link RecordPath} does. */
final class TypeProperties {
  private final Map<String, MethodDescription> getters = new HashMap<>();
  private final Map<String, FieldDescription> fields = new LinkedHashMap<>();

  TypeProperties(TypeDefinition type) {
    for (TypeDefinition ancestor : TypeMembers.getHierarchy(type)) {
      for (MethodDescription method : TypeMembers.getDeclaredMethods(ancestor)) {
        String descriptor = method.asDefined().getDescriptor();
        if (!method.isStatic() && descriptor.startsWith("()") && !descriptor.equals("()V")) {
          getters.putIfAbsent(method.getName(), method);
        }
      }
    }
    TypeMembers.getFields(type).stream()
        .filter(field -> !field.isStatic())
        .forEach(field -> fields.putIfAbsent(field.getName(), field));
  }

  /** The fields, then the bean properties. */
  Set<String> getNames() {
    Set<String> names = new LinkedHashSet<>(fields.keySet());
    getters.keySet().stream()
        .sorted()
        .forEach(getter -> RecordPath.toPropertyName(getter).ifPresent(names::add));
    return names;
  }

  /**
   * Returns the type of the getter of {@code property}, or else of its field. An {@code Optional}
   * is unwrapped.
   */
  Optional<Generic> findType(String property) {
    return Stream.concat(
            RecordPath.getGetterNames(property).stream()
                .map(getters::get)
                .filter(Objects::nonNull)
                .map(MethodDescription::getReturnType),
            Stream.ofNullable(fields.get(property)).map(FieldDescription::getType))
        .findFirst()
        .map(type ->
            TypeMembers.getTypeName(type).equals(Optional.class.getName())
                ? TypeMembers.getFirstTypeArgument(type)
                : TypeMembers.getUpperBound(type));
  }
}
