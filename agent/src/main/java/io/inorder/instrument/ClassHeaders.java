package io.inorder.instrument;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The class headers visible to one loader, each read at most once and without loading the class.
 * The cache does not retain the loader.
 */
final class ClassHeaders {
  private static final Map<ClassLoader, Map<String, ClassHeader>> CACHES =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final ClassLoader loader;
  private final Map<String, ClassHeader> cache;

  ClassHeaders(@Nullable ClassLoader loader) {
    this.loader = loader == null ? ClassLoader.getPlatformClassLoader() : loader;
    this.cache = CACHES.computeIfAbsent(this.loader, _ -> new ConcurrentHashMap<>());
  }

  static byte[] readClassFile(ClassLoader loader, String internalName) throws IOException {
    try (InputStream in = loader.getResourceAsStream(internalName + ".class")) {
      if (in == null) {
        throw new FileNotFoundException(internalName);
      }
      return in.readAllBytes();
    }
  }

  /** Reads the header of a class being defined, and caches it, since it may have no resource. */
  ClassHeader readAndCacheHeader(byte[] classFile) {
    ClassHeader header = ClassHeader.read(classFile);
    cache.put(header.name(), header);
    return header;
  }

  /** Returns {@code type}, its superclasses nearest first, then its interfaces. */
  List<ClassHeader> getHierarchy(ClassHeader type) {
    Map<String, ClassHeader> hierarchy = new LinkedHashMap<>();
    collectHierarchy(type, hierarchy);
    return new ArrayList<>(hierarchy.values());
  }

  private void collectHierarchy(ClassHeader type, Map<String, ClassHeader> hierarchy) {
    if (hierarchy.putIfAbsent(type.name(), type) == null) {
      for (String supertype : type.supertypes()) {
        collectHierarchy(getHeader(supertype), hierarchy);
      }
    }
  }

  // Not computeIfAbsent: a loader may take its own locks to find a resource.
  ClassHeader getHeader(String name) {
    ClassHeader header = cache.get(name);
    if (header == null) {
      try {
        header = ClassHeader.read(readClassFile(loader, name));
      } catch (IOException _) {
        header = ClassHeader.createUnknown(name);
      }
      cache.put(name, header);
    }
    return header;
  }
}
