package io.inorder.tools.scan;

import io.inorder.config.MethodRef;
import io.inorder.config.Mode;
import io.inorder.config.PipelineConfig;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughReason;
import io.inorder.record.ContainerRules;
import io.inorder.record.SignatureRules;
import io.inorder.record.TypeInfo;
import io.inorder.tools.scan.ClassSummary.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.description.type.TypeDescription.Generic;

/** A declared or inherited method of {@code owner}, with type variables substituted. */
record ResolvedMethod(TypeDescription owner, MethodDescription method) {
  /** Returns the methods of {@code owner} that match {@code reference}. */
  static List<ResolvedMethod> findMatching(MethodRef reference, TypeDescription owner) {
    return TypeMembers.getMethods(owner).stream()
        .filter(
            method -> !method.isPrivate() || method.getDeclaringType().asErasure().equals(owner))
        .map(method -> new ResolvedMethod(owner, method))
        .filter(signature -> reference.matches(signature.getName(), signature.getParameterTypes()))
        .toList();
  }

  String getName() {
    return method.getName();
  }

  /** Returns the erased types of the declaration, which the agent matches. */
  List<String> getParameterTypes() {
    return TypeMembers.getParameterTypes(method.asDefined());
  }

  boolean takesOnlyAList() {
    List<TypeDescription> types = method.asDefined().getParameters().asTypeList().asErasures();
    return types.size() == 1
        && types.getFirst().isAssignableFrom(ArrayList.class)
        && types.getFirst().isAssignableTo(Iterable.class);
  }

  Call toCall() {
    return new Call(owner.getName(), getName(), method.asDefined().getDescriptor());
  }

  /**
   * Returns the agent's reason to refuse this method, given the declared {@code container} type.
   */
  Optional<PassThroughCause> findViolation(PipelineConfig config, Optional<Generic> container) {
    Optional<PassThroughCause> bySignature =
        SignatureRules.check(
            method.asDefined().getParameters().asTypeList().stream()
                .<TypeInfo>map(ParsedType::new)
                .toList(),
            new ParsedType(method.asDefined().getReturnType()),
            config);
    return bySignature
        .filter(violation -> violation.reason() == PassThroughReason.SHAPE)
        .or(() ->
            container
                .filter(type -> !type.isArray())
                .flatMap(type -> ContainerRules.check(new ParsedType(type.asErasure()))))
        // Only deferred delivery returns before the write, so only it restricts handles and
        // results.
        .or(() -> bySignature.filter(_ -> config.isDeferred() && config.getMode() != Mode.SORT));
  }

  /** Includes parameter types only if the method is overloaded. */
  String toShortestReference() {
    MethodRef everyOverload = new MethodRef(owner.getName(), getName(), Optional.empty());
    return findMatching(everyOverload, owner).size() > 1 ? toString() : everyOverload.toString();
  }

  @Override
  public String toString() {
    return new MethodRef(owner.getName(), getName(), Optional.of(getParameterTypes())).toString();
  }
}
