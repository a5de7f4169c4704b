package io.inorder.tools.scan;

import static io.inorder.tools.scan.TypeMembers.getTypeName;

import io.inorder.config.NameSuggester;
import io.inorder.tools.scan.CheckResult.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import net.bytebuddy.description.type.TypeDescription.Generic;

/**
 * The result of resolving a record path on declared types.
 *
 * @param verdict {@code OK} if all segments resolve, {@code UNKNOWN} if one depends on the run-time
 *     type, and {@code WRONG} if no class has one
 * @param type the last type that was reached
 */
record PathResolution(Verdict verdict, Generic type, String explanation) {
  private static final Set<String> DYNAMIC_TYPES =
      Set.of("java.lang.Object", "java.lang.String", "byte[]");
  private static final int MAX_LISTED_NAMES = 30;

  static PathResolution of(ApplicationClasses application, Generic start, String path) {
    Generic type = TypeMembers.getUpperBound(start);
    for (String segment : path.split("\\.", -1)) {
      if (isDynamicType(type)) {
        return new PathResolution(
            Verdict.UNKNOWN,
            type,
            "the value of '"
                + segment
                + "' in a "
                + getTypeName(type)
                + " is known only at run time");
      }
      Optional<Generic> next =
          segment.matches("\\d+")
              ? TypeMembers.getElementType(type)
              : new TypeProperties(type).findType(segment);
      if (next.isEmpty()) {
        return describeMissingSegment(application, type, segment);
      }
      type = next.get();
    }
    return new PathResolution(
        Verdict.OK, type, "a " + getTypeName(type) + " in " + getTypeName(start));
  }

  /**
   * Downgrades an incompatible type to {@code WRONG}, or {@code UNKNOWN} if a subtype may be
   * compatible.
   */
  PathResolution requireType(boolean isCompatible, String expected) {
    if (verdict != Verdict.OK || isCompatible) {
      return this;
    }
    boolean isDynamic =
        getTypeName(type).equals(Object.class.getName())
            || TypeMembers.tryResolve(type.asErasure()::isInterface).orElse(true);
    return isDynamic
        ? new PathResolution(
            Verdict.UNKNOWN,
            type,
            "whether this " + getTypeName(type) + " is " + expected + " is known only at run time")
        : new PathResolution(
            Verdict.WRONG, type, "resolves to a " + getTypeName(type) + "; expected " + expected);
  }

  private static boolean isDynamicType(Generic type) {
    return DYNAMIC_TYPES.contains(getTypeName(type)) || TypeMembers.isSubtype(type, Map.class);
  }

  private static PathResolution describeMissingSegment(
      ApplicationClasses application, Generic type, String segment) {
    String name = getTypeName(type);
    if (!TypeMembers.isComplete(type)) {
      return new PathResolution(
          Verdict.UNKNOWN, type, name + " or a type that it extends is not in these jars");
    }
    if (TypeMembers.getMethods(type).stream()
        .anyMatch(method ->
            method.getName().equals("get")
                && TypeMembers.getParameterTypes(method).equals(List.of("java.lang.String")))) {
      return new PathResolution(
          Verdict.UNKNOWN,
          type,
          "the result of " + name + ".get(\"" + segment + "\") is known only at run time");
    }
    if (!type.asErasure().isFinal()) {
      Optional<String> subtype =
          application.findAllSubtypes(name).stream()
              .filter(subtypeName ->
                  application
                      .findType(subtypeName)
                      .flatMap(found -> new TypeProperties(found).findType(segment))
                      .isPresent())
              .findFirst();
      if (subtype.isPresent()) {
        return new PathResolution(
            Verdict.UNKNOWN,
            type,
            name + " has no '" + segment + "', but its subtype " + subtype.get() + " has");
      }
    }
    Set<String> propertyNames = new TypeProperties(type).getNames();
    return new PathResolution(
        Verdict.WRONG,
        type,
        name
            + " has no '"
            + segment
            + "'; "
            + NameSuggester.findNearest(segment, propertyNames)
                .map(nearestName -> "did you mean " + nearestName + "?")
                .orElse(
                    "it has: "
                        + String.join(
                            ", ", propertyNames.stream().limit(MAX_LISTED_NAMES).toList())));
  }
}
