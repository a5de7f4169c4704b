package io.inorder.tools.scan;

import static io.inorder.tools.scan.TypeMembers.getElementType;
import static io.inorder.tools.scan.TypeMembers.getUpperBound;

import io.inorder.config.NameSuggester;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import net.bytebuddy.description.field.FieldDescription;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.description.type.TypeDescription.Generic;

/**
 * The parameter of a method that contains its records.
 *
 * @param container the declared type of the collection or array; empty for a single record
 * @param path the path from a wrapper to its collection
 * @param timestamps timestamp paths in rank order; empty if the record type declares none
 */
record BatchParameter(
    Generic record, Optional<Generic> container, Optional<String> path, List<String> timestamps) {
  private static final Set<String> WRAPPER_WORDS =
      Set.of("batch", "bulk", "request", "chunk", "envelope", "page");

  /** Prefers records with a timestamp, then a collection over a wrapper over a single record. */
  static Optional<BatchParameter> of(MethodDescription method, TimestampPathFinder pathFinder) {
    List<BatchParameter> candidates = new ArrayList<>();
    for (Generic declared : method.getParameters().asTypeList()) {
      Generic type = getUpperBound(declared);
      Optional<Generic> element = getElementType(type);
      if (element.isPresent()) {
        candidates.add(
            new BatchParameter(
                element.get(),
                Optional.of(type),
                Optional.empty(),
                pathFinder.findPaths(element.get())));
      } else if (!TypeMembers.isJdk(type)) {
        findWrappedBatch(type, pathFinder)
            .or(() -> findSingleRecord(type, pathFinder))
            .ifPresent(candidates::add);
      }
    }
    return candidates.stream()
        .min(
            Comparator.comparing((BatchParameter candidate) -> candidate.timestamps.isEmpty())
                .thenComparing(candidate -> candidate.container.isEmpty())
                .thenComparing(candidate -> candidate.path.isPresent()));
  }

  boolean hasTimestamp() {
    return !timestamps.isEmpty();
  }

  String getRecordTypeName() {
    return TypeMembers.getTypeName(record);
  }

  private static Optional<BatchParameter> findSingleRecord(
      Generic type, TimestampPathFinder pathFinder) {
    return Optional.of(pathFinder.findPaths(type))
        .filter(paths -> !paths.isEmpty())
        .map(paths -> new BatchParameter(type, Optional.empty(), Optional.empty(), paths));
  }

  /**
   * A type with its own timestamp, such as an order with its payments, is a record, not a wrapper.
   */
  private static Optional<BatchParameter> findWrappedBatch(
      Generic type, TimestampPathFinder pathFinder) {
    if (!pathFinder.findPaths(type).isEmpty()
        && Collections.disjoint(
            IdentifierTokenizer.tokenize(
                NameSuggester.getSimpleName(TypeMembers.getTypeName(type))),
            WRAPPER_WORDS)) {
      return Optional.empty();
    }
    for (FieldDescription field : TypeMembers.getFields(type)) {
      Optional<Generic> element =
          field.isStatic() ? Optional.empty() : getElementType(field.getType());
      if (element.isPresent() && !pathFinder.findPaths(element.get()).isEmpty()) {
        return Optional.of(
            new BatchParameter(
                element.get(),
                Optional.of(field.getType()),
                Optional.of(field.getName()),
                pathFinder.findPaths(element.get())));
      }
    }
    return Optional.empty();
  }
}
