package io.inorder.tools.scan;

import static io.inorder.tools.scan.TypeMembers.tryResolve;
import static net.bytebuddy.matcher.ElementMatchers.isDefaultConstructor;

import io.inorder.record.TypeInfo;
import java.util.List;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDefinition;

/** Describes a class file to the agent's own rules. */
record ParsedType(TypeDefinition type) implements TypeInfo {
  @Override
  public String getName() {
    return TypeMembers.getTypeName(type);
  }

  @Override
  public int getModifiers() {
    return tryResolve(type.asErasure()::getModifiers).orElse(0);
  }

  @Override
  public List<TypeInfo> getSupertypes() {
    return TypeMembers.getSupertypes(type.asErasure()).orElse(List.of()).stream()
        .<TypeInfo>map(ParsedType::new)
        .toList();
  }

  @Override
  public List<String> getAbstractMethodDescriptors() {
    return TypeMembers.getDeclaredMethods(type.asErasure()).stream()
        .filter(MethodDescription::isAbstract)
        .map(MethodDescription::getDescriptor)
        .toList();
  }

  @Override
  public boolean declaresInstanceFields() {
    return type.getDeclaredFields().stream().anyMatch(field -> !field.isStatic());
  }

  @Override
  public boolean hasDefaultConstructor() {
    return !type.getDeclaredMethods().filter(isDefaultConstructor()).isEmpty();
  }
}
