package io.inorder.instrument;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks up loaded classes by name. */
final class Types {
  private Types() {}

  static String toInternalName(Class<?> type) {
    return type.getName().replace('.', '/');
  }

  static String toBinaryName(String internalName) {
    return internalName.replace('/', '.');
  }

  /** Returns {@code type} or its supertype with the binary name {@code name}, or null. */
  static @Nullable Class<?> findSupertype(@Nullable Class<?> type, String name) {
    if (type == null || type.getName().equals(name)) {
      return type;
    }
    for (Class<?> implemented : type.getInterfaces()) {
      Class<?> found = findSupertype(implemented, name);
      if (found != null) {
        return found;
      }
    }
    return findSupertype(type.getSuperclass(), name);
  }

  /** Several loaders may define a class of the same name. */
  static List<Class<?>> findByName(Set<String> binaryNames, Class<?>[] loaded) {
    List<Class<?>> found = new ArrayList<>();
    for (Class<?> type : loaded) {
      if (binaryNames.contains(type.getName())) {
        found.add(type);
      }
    }
    return found;
  }

  static boolean isJdk(@Nullable ClassLoader loader) {
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }
}
