package io.inorder.tools.scan;

import io.inorder.config.MemberRef;
import io.inorder.config.MethodRef;
import io.inorder.config.NameSuggester;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.bytebuddy.description.field.FieldDescription;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription;

/** Resolves the types and members that a configuration names, with suggestions on failure. */
final class MemberResolver {

  /** The message names the cause and the remedy. */
  static final class NotFoundException extends Exception {
    private static final long serialVersionUID = 1;

    NotFoundException(String message) {
      super(message);
    }
  }

  private final ApplicationClasses application;

  MemberResolver(ApplicationClasses application) {
    this.application = application;
  }

  /** Returns the methods that match {@code reference}, at least one. */
  List<ResolvedMethod> resolveMethods(MethodRef reference) throws NotFoundException {
    TypeDescription type = resolveType(reference.type());
    List<ResolvedMethod> found = ResolvedMethod.findMatching(reference, type);
    if (!found.isEmpty()) {
      return found;
    }
    List<MethodDescription> all = TypeMembers.getMethods(type);
    String nearestName =
        NameSuggester.findNearest(
                reference.name(), all.stream().map(MethodDescription::getName).toList())
            .orElse(reference.name());
    Stream<String> suggestions =
        ResolvedMethod.findMatching(
                new MethodRef(reference.type(), nearestName, Optional.empty()), type)
            .stream()
            .map(ResolvedMethod::toString);
    throw createNotFound(
        reference + " matches no method",
        suggestions,
        TypeMembers.isComplete(type)
            ? "the scan command lists likely ones"
            : "add the jar of the types that it extends");
  }

  FieldDescription resolveStaticField(MemberRef reference) throws NotFoundException {
    List<FieldDescription> fields =
        resolveType(reference.type()).getDeclaredFields().stream()
            .filter(FieldDescription::isStatic)
            .map(FieldDescription.class::cast)
            .toList();
    return fields.stream()
        .filter(field -> field.getName().equals(reference.name()))
        .findFirst()
        .orElseThrow(() ->
            createNotFound(
                reference + " is not a static field",
                NameSuggester.findNearest(
                    reference.name(), fields.stream().map(FieldDescription::getName).toList())
                    .stream(),
                "specify a static field"));
  }

  TypeDescription resolveType(String name) throws NotFoundException {
    return application
        .findType(name)
        .orElseThrow(() ->
            createNotFound(
                "there is no class " + name + " in these jars",
                NameSuggester.findSimilarClasses(name, application.getClassNames()),
                "correct the name, or add its jar"));
  }

  private static NotFoundException createNotFound(
      String problem, Stream<String> suggestions, String defaultRemedy) {
    return new NotFoundException(
        problem
            + "; "
            + NameSuggester.joinAlternatives(suggestions)
                .map(listed -> "did you mean " + listed + "?")
                .orElse(defaultRemedy));
  }
}
