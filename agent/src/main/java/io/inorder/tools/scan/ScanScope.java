package io.inorder.tools.scan;

import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * A set of packages with their subpackages. The empty name is the unnamed package alone.
 *
 * @param packages empty for a scope without classes
 */
record ScanScope(List<String> packages) {
  /** Domains that many organizations share, so that a root package has one more segment. */
  private static final Pattern SHARED_DOMAIN =
      Pattern.compile(
          "(org\\.(apache|eclipse)|(io|com)\\.github|\\w\\w\\.(co|com|org|ac|gov))\\..*");

  private static final Pattern FRAMEWORK_LAUNCHER =
      Pattern.compile("(org\\.springframework\\.boot\\.loader|io\\.quarkus|io\\.vertx)\\..*");

  /** Accepts {@code com.acme} and {@code com.acme.*}. */
  static ScanScope ofPackages(List<String> names) {
    return new ScanScope(names.stream().map(name -> name.replaceFirst("\\.\\*?$", "")).toList());
  }

  /**
   * Returns the application's own code, as opposed to its libraries: the root packages of its main
   * class and of {@code BOOT-INF/classes} or {@code WEB-INF/classes}. Without those, it is the root
   * package of the first jar or directory, and empty if that has several or none.
   */
  static ScanScope ofOwnCode(ClassPath classPath) {
    TreeSet<String> roots = getRootPackages(classPath.getWebClassNames());
    classPath
        .getMainClass()
        .filter(name -> !FRAMEWORK_LAUNCHER.matcher(name).matches())
        .ifPresent(name -> roots.add(getRootPackage(name)));
    if (!roots.isEmpty()) {
      return new ScanScope(List.copyOf(roots));
    }
    TreeSet<String> firstRoots = getRootPackages(classPath.getFirstPathClassNames());
    return new ScanScope(firstRoots.size() == 1 ? List.copyOf(firstRoots) : List.of());
  }

  boolean contains(String className) {
    return packages.stream()
        .anyMatch(name ->
            name.isEmpty()
                ? className.indexOf('.') < 0
                : className.startsWith(name) && className.startsWith(".", name.length()));
  }

  private static TreeSet<String> getRootPackages(Collection<String> classNames) {
    return new TreeSet<>(classNames.stream().map(ScanScope::getRootPackage).toList());
  }

  /** Returns {@code com.acme} for {@code com.acme.shop.Main}. */
  private static String getRootPackage(String className) {
    List<String> segments = List.of(className.split("\\.", -1));
    int length = SHARED_DOMAIN.matcher(className).matches() ? 3 : 2;
    return String.join(".", segments.subList(0, Math.min(length, segments.size() - 1)));
  }
}
