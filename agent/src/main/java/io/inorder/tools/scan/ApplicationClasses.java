package io.inorder.tools.scan;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import net.bytebuddy.description.type.TypeDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.pool.TypePool;
import org.jspecify.annotations.Nullable;

/**
 * An application's class files, parsed on demand and never loaded. A damaged class file is treated
 * as absent. Not thread-safe.
 */
public final class ApplicationClasses implements Closeable {
  private final ClassPath classPath;
  private final TypePool pool;
  private final Set<String> damagedFileNames = new TreeSet<>();
  private final Map<String, List<String>> directSubtypes = new HashMap<>();
  private final Set<String> indexed = new HashSet<>();
  private final Consumer<String> progress;
  private final ScanScope ownCode;
  private @Nullable MethodReachability methodReachability;
  private @Nullable ClassReachability classReachability;

  private ApplicationClasses(ClassPath classPath, Consumer<String> progress) {
    this.classPath = classPath;
    this.progress = progress;
    ownCode = ScanScope.ofOwnCode(classPath);
    pool =
        new TypePool.Default.WithLazyResolution(
            new Cache(), new Locator(), TypePool.Default.ReaderMode.FAST);
  }

  /** Opens {@code paths} (jars, wars, ears and directories) in class path order. */
  public static ApplicationClasses open(List<Path> paths, Consumer<String> progress)
      throws IOException {
    return new ApplicationClasses(ClassPath.open(paths, progress), progress);
  }

  /** The binary names of all its classes, libraries included. */
  public Set<String> getClassNames() {
    return classPath.getClassNames();
  }

  /** Returns the classes and resources that were requested so far and could not be parsed. */
  public List<String> getDamagedFileNames() {
    return List.copyOf(damagedFileNames);
  }

  ScanScope getOwnCode() {
    return ownCode;
  }

  /** Returns true for a complete application, as opposed to a library that other code may call. */
  boolean hasEntryPoint() {
    return classPath.getMainClass().filter(ownCode::contains).isPresent()
        || !classPath.getWebClassNames().isEmpty();
  }

  MethodReachability getMethodReachability() {
    if (methodReachability == null) {
      methodReachability = new MethodReachability(this, new CallGraph(this));
    }
    return methodReachability;
  }

  ClassReachability getClassReachability() {
    if (classReachability == null) {
      classReachability = new ClassReachability(this);
    }
    return classReachability;
  }

  /** Passes the text of each resource that {@code filter} accepts to {@code action}. */
  void forEachResource(Predicate<ClassPath.Resource> filter, Consumer<String> action) {
    for (ClassPath.Resource resource : classPath.getResources()) {
      if (filter.test(resource)) {
        try {
          action.accept(resource.readText());
        } catch (IOException _) {
          damagedFileNames.add(resource.name());
        }
      }
    }
  }

  Optional<TypeDescription> findType(String name) {
    return parseClass(name, ClassSummary::readSupertypes).map(_ -> pool.describe(name).resolve());
  }

  <T> Optional<T> parseClass(String name, Function<byte[], T> parser) {
    try {
      return Optional.ofNullable(classPath.readClassBytes(name)).map(parser);
    } catch (IOException | RuntimeException e) {
      damagedFileNames.add(name);
      return Optional.empty();
    }
  }

  /** Makes a class known to {@link #findSubtypes}. */
  void indexClass(String name, List<String> supertypes) {
    if (indexed.add(name)) {
      supertypes.forEach(
          supertype -> directSubtypes.computeIfAbsent(supertype, _ -> new ArrayList<>()).add(name));
    }
  }

  /** Like {@link #findSubtypes}, among all classes. The first call reads them all. */
  Set<String> findAllSubtypes(String name) {
    for (String className : getClassNames()) {
      if (!indexed.contains(className)) {
        progress.accept("Read " + indexed.size() + " of " + getClassNames().size() + " classes");
        indexClass(
            className, parseClass(className, ClassSummary::readSupertypes).orElse(List.of()));
      }
    }
    return findSubtypes(name, Integer.MAX_VALUE);
  }

  /**
   * Returns up to {@code limit} transitive subtypes among the {@linkplain #indexClass indexed}
   * classes.
   */
  Set<String> findSubtypes(String name, int limit) {
    Set<String> found = new LinkedHashSet<>();
    collectSubtypes(name, limit, found);
    return found;
  }

  void reportProgress(String message) {
    progress.accept(message);
  }

  @Override
  public void close() throws IOException {
    classPath.close();
  }

  private void collectSubtypes(String name, int limit, Set<String> found) {
    for (String subtype : directSubtypes.getOrDefault(name, List.of())) {
      if (found.size() == limit) {
        return;
      }
      if (found.add(subtype)) {
        collectSubtypes(subtype, limit, found);
      }
    }
  }

  private static final class Cache implements TypePool.CacheProvider {
    private final Map<String, TypePool.Resolution> types = new LruCache<>();

    @Override
    public TypePool.@Nullable Resolution find(String name) {
      return types.get(name);
    }

    /** Caches only resolved types: for a cached absent type, the pool throws even for its name. */
    @Override
    public TypePool.Resolution register(String name, TypePool.Resolution resolution) {
      if (resolution.isResolved()) {
        types.put(name, resolution);
      }
      return resolution;
    }

    @Override
    public void clear() {
      types.clear();
    }
  }

  private final class Locator implements ClassFileLocator {
    @Override
    public Resolution locate(String name) throws IOException {
      byte[] bytes = classPath.readClassBytes(name);
      return bytes == null ? new Resolution.Illegal(name) : new Resolution.Explicit(bytes);
    }

    @Override
    public void close() {}
  }
}
