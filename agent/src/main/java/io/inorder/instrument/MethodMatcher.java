package io.inorder.instrument;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Selects the method bodies that may run when given methods of a named type are called: the type's
 * own, the overrides in its subtypes, and those that either inherits from another class.
 *
 * <p>A class of the last kind is a <em>declaring supertype</em>. Its class file does not reference
 * the named type, so it is discovered only when an inheriting subtype is examined, and its methods
 * are intercepted only for receivers of the named type.
 */
final class MethodMatcher {
  private final String typeName;
  private final String internalName;
  private final Set<String> methodNames;
  private final Predicate<MethodHeader> methodFilter;
  private final boolean withSubtypes;
  private final Predicate<String> isExcludedClass;
  private final Map<String, Set<String>> signaturesByDeclaringSupertype = new ConcurrentHashMap<>();

  /** A method to instrument; {@code inherited} if its class is only a declaring supertype. */
  record Match(MethodHeader method, boolean inherited) {}

  private MethodMatcher(
      String typeName,
      Set<String> methodNames,
      Predicate<MethodHeader> methodFilter,
      boolean withSubtypes,
      Predicate<String> isExcludedClass) {
    this.typeName = typeName;
    this.internalName = typeName.replace('.', '/');
    this.methodNames = methodNames;
    this.methodFilter = methodFilter;
    this.withSubtypes = withSubtypes;
    this.isExcludedClass = isExcludedClass;
  }

  /**
   * Matches {@code methodNames} as one class declares or inherits them. No other class is parsed.
   */
  static MethodMatcher inClass(String typeName, String... methodNames) {
    return new MethodMatcher(typeName, Set.of(methodNames), method -> true, false, _ -> false);
  }

  /** Matches {@code methodNames} as the type and all its subtypes declare or inherit them. */
  static MethodMatcher inSubtypesOf(String typeName, String... methodNames) {
    return new MethodMatcher(typeName, Set.of(methodNames), method -> true, true, _ -> false);
  }

  /** Restricts the named type's methods, and thus their overrides, to {@code condition}. */
  MethodMatcher where(Predicate<MethodHeader> condition) {
    return new MethodMatcher(typeName, methodNames, condition, withSubtypes, isExcludedClass);
  }

  MethodMatcher withoutParameters() {
    return where(method -> method.descriptor().startsWith("()"));
  }

  /** Matches nothing in the classes whose binary names satisfy {@code condition}. */
  MethodMatcher exceptClasses(Predicate<String> condition) {
    return new MethodMatcher(typeName, methodNames, methodFilter, withSubtypes, condition);
  }

  String getTypeName() {
    return typeName;
  }

  /** Returns whether the class is the named type or a known declaring supertype. */
  boolean matchesClassName(String internalClassName) {
    return internalName.equals(internalClassName)
        || signaturesByDeclaringSupertype.containsKey(internalClassName);
  }

  /** Returns a filter for the classes that may be subtypes of the matchers' types. */
  static ConstantPoolFilter createFilter(List<MethodMatcher> matchers) {
    Set<String> types = new HashSet<>();
    Set<String> methods = new HashSet<>();
    for (MethodMatcher matcher : matchers) {
      if (matcher.withSubtypes) {
        types.add(matcher.internalName);
        methods.addAll(matcher.methodNames);
      }
    }
    return new ConstantPoolFilter(types, methods);
  }

  /** Returns the classes in {@code loaded} that any of {@code matchers} may match. */
  static List<Class<?>> findAffectedClasses(List<MethodMatcher> matchers, Class<?>[] loaded) {
    Set<String> names = new HashSet<>();
    Set<String> supertypeNames = new HashSet<>();
    for (MethodMatcher matcher : matchers) {
      names.add(matcher.typeName);
      for (String supertype : matcher.signaturesByDeclaringSupertype.keySet()) {
        names.add(Types.toBinaryName(supertype));
      }
      if (matcher.withSubtypes) {
        supertypeNames.add(matcher.typeName);
      }
    }
    Set<Class<?>> affected = new LinkedHashSet<>(Types.findByName(names, loaded));
    for (Class<?> named : List.copyOf(affected)) {
      if (supertypeNames.contains(named.getName())) {
        for (Class<?> type : loaded) {
          if (named.isAssignableFrom(type) && !Types.isJdk(type.getClassLoader())) {
            affected.add(type);
          }
        }
      }
    }
    return List.copyOf(affected);
  }

  /**
   * Returns the matches in the first class of {@code hierarchy}, and reports newly discovered
   * declaring supertypes.
   */
  List<Match> findMatches(
      List<ClassHeader> hierarchy, ClassHeaders headers, Consumer<String> newDeclaringSupertypes) {
    ClassHeader type = hierarchy.getFirst();
    if ((!withSubtypes && !matchesClassName(type.name()))
        || isExcludedClass.test(Types.toBinaryName(type.name()))) {
      return List.of();
    }
    for (ClassHeader named : hierarchy) {
      if (named.name().equals(internalName)) {
        Set<String> signatures = collectSignatures(named, hierarchy, headers);
        findDeclaringSupertypes(signatures, hierarchy, headers, newDeclaringSupertypes);
        return matchMethods(type, signatures, false);
      }
    }
    Set<String> inherited = signaturesByDeclaringSupertype.get(type.name());
    return inherited == null ? List.of() : matchMethods(type, inherited, true);
  }

  private List<Match> matchMethods(ClassHeader type, Set<String> signatures, boolean inherited) {
    boolean overridesOnly = !inherited && !type.name().equals(internalName);
    List<Match> matches = new ArrayList<>();
    for (MethodHeader method : getNamedMethods(type)) {
      if (method.hasOwnBody()
          && signatures.contains(method.getSignature())
          && !(overridesOnly && (method.isStatic() || method.isPrivate()))) {
        matches.add(new Match(method, inherited && !method.isStatic()));
      }
    }
    return matches;
  }

  /** Returns the named type's signatures, and those that bridge methods connect to them. */
  private Set<String> collectSignatures(
      ClassHeader named, List<ClassHeader> hierarchy, ClassHeaders headers) {
    Set<String> signatures = new HashSet<>();
    for (ClassHeader declaring : named.isUnknown() ? hierarchy : headers.getHierarchy(named)) {
      boolean isNamed = declaring.name().equals(internalName);
      for (MethodHeader method : getNamedMethods(declaring)) {
        boolean isInherited = !method.isPrivate() && !method.name().equals("<init>");
        if ((isNamed || isInherited) && methodFilter.test(method)) {
          signatures.add(method.getSignature());
        }
      }
    }
    for (int previousSize = -1; previousSize != signatures.size(); ) {
      previousSize = signatures.size();
      for (ClassHeader declaring : hierarchy) {
        for (MethodHeader method : getNamedMethods(declaring)) {
          String target = method.bridgeTarget();
          if (target != null
              && (signatures.contains(method.getSignature()) || signatures.contains(target))) {
            signatures.add(method.getSignature());
            signatures.add(target);
          }
        }
      }
    }
    return signatures;
  }

  private void findDeclaringSupertypes(
      Set<String> signatures,
      List<ClassHeader> hierarchy,
      ClassHeaders headers,
      Consumer<String> newDeclaringSupertypes) {
    Set<String> unresolved = new HashSet<>(signatures);
    for (ClassHeader declaring : hierarchy) {
      for (MethodHeader method : getNamedMethods(declaring)) {
        String signature = method.getSignature();
        if (method.hasOwnBody() && unresolved.remove(signature)) {
          if (!isSubtype(declaring, headers)
              && signaturesByDeclaringSupertype
                  .computeIfAbsent(declaring.name(), _ -> ConcurrentHashMap.newKeySet())
                  .add(signature)) {
            newDeclaringSupertypes.accept(declaring.name());
          }
        }
      }
    }
  }

  private boolean isSubtype(ClassHeader type, ClassHeaders headers) {
    return headers.getHierarchy(type).stream()
        .anyMatch(parent -> parent.name().equals(internalName));
  }

  private List<MethodHeader> getNamedMethods(ClassHeader type) {
    List<MethodHeader> namedMethods = new ArrayList<>();
    for (MethodHeader method : type.methods()) {
      if (methodNames.contains(method.name())) {
        namedMethods.add(method);
      }
    }
    return namedMethods;
  }
}
