package io.inorder.instrument;

import io.inorder.config.MethodRef;
import io.inorder.config.NameSuggester;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Infers from the loaded classes why a configured method did not match. */
final class UnmatchedMethodDiagnostics {

  private UnmatchedMethodDiagnostics() {}

  /** Returns the likely cause, followed by the remedy. */
  static String explainMismatch(MethodRef methodRef, Class<?>[] loaded) {
    for (Class<?> type : loaded) {
      if (type.getName().equals(methodRef.type())) {
        return explainMethod(methodRef, type, loaded);
      }
    }
    List<String> names =
        Arrays.stream(loaded)
            .filter(
                type -> !type.isHidden() && !type.isArray() && !Types.isJdk(type.getClassLoader()))
            .map(Class::getName)
            .toList();

    return "No class of that name has been loaded. "
        + formatSuggestions(
            NameSuggester.findSimilarClasses(methodRef.type(), names),
            "Check the name, unless the application has yet to use it.");
  }

  private static String explainMethod(MethodRef methodRef, Class<?> type, Class<?>[] loaded) {
    List<MethodHeader> methods = readMethods(type);
    if (methods.stream()
        .anyMatch(method -> methodRef.matches(method.name(), method.getParameterTypes()))) {
      return explainImplementations(Arrays.stream(loaded).filter(type::isAssignableFrom).toList());
    }
    List<String> similarNames =
        Stream.concat(
                Stream.of(methodRef.name()),
                NameSuggester.findNearest(
                    methodRef.name(), methods.stream().map(MethodHeader::name).toList())
                    .stream())
            .toList();
    return "The type has no such method. "
        + formatSuggestions(
            methods.stream()
                .filter(method -> similarNames.contains(method.name()))
                .map(method -> method.formatReference(methodRef.type())),
            "The scan command lists candidate methods.");
  }

  private static String explainImplementations(List<Class<?>> subtypes) {
    if (subtypes.stream().anyMatch(Class::isHidden)) {
      return "Only lambdas implement it, and a lambda cannot be instrumented. Name the method that"
          + " the lambda calls, or the one that calls it.";
    }
    if (subtypes.stream().allMatch(type -> Types.isJdk(type.getClassLoader()))) {
      return "Only the JDK implements it. Name the application's method that calls it.";
    }
    return "No class that implements it has been loaded. Name the implementing class.";
  }

  /** Reads class files, since reflection would load the type of every parameter. */
  private static List<MethodHeader> readMethods(Class<?> type) {
    ClassHeaders headers = new ClassHeaders(type.getClassLoader());
    return headers.getHierarchy(headers.getHeader(Types.toInternalName(type))).stream()
        .flatMap(header -> header.methods().stream())
        .filter(method -> method.bridgeTarget() == null)
        .toList();
  }

  private static String formatSuggestions(Stream<String> candidates, String fallback) {
    return NameSuggester.joinAlternatives(candidates)
        .map(listed -> "Did you mean " + listed + "?")
        .orElse(fallback);
  }
}
