package io.inorder.intercept.method.codec;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Restricts decoding to the application classes that manifests list. */
final class ClassAllowlist {
  private final ClassLoader loader;
  private final Map<String, Class<?>> classesByName = new ConcurrentHashMap<>();

  ClassAllowlist(ClassLoader loader) {
    this.loader = loader;
  }

  /** Allows the classes of {@code manifest}. Throws if one has changed incompatibly. */
  void addManifest(String manifest) throws CodecException {
    SchemaManifest.resolveClasses(manifest, loader)
        .forEach(type -> classesByName.put(type.getName(), type));
  }

  Class<?> getAllowedClass(String className) throws ClassNotFoundException {
    Class<?> type = classesByName.get(className);
    if (type == null) {
      throw new ClassNotFoundException(className);
    }
    return type;
  }

  /** Also allows their supertypes, their serialization proxies and the JDK's data types. */
  boolean isAllowed(String className) {
    try {
      Class<?> type = SchemaManifest.getNamedClass(Class.forName(className, false, loader));
      return TypeCategory.isJdkClass(type)
          ? TypeCategory.of(type) != TypeCategory.HANDLE
          : classesByName.values().stream()
              .anyMatch(allowedClass ->
                  type.isAssignableFrom(allowedClass) || isSerializationProxy(type, allowedClass));
    } catch (ClassNotFoundException e) {
      return false;
    }
  }

  private static boolean isSerializationProxy(Class<?> type, Class<?> original) {
    Class<?> writeReplaceOwner = TypeCategory.findHookOwner("writeReplace", original);
    return writeReplaceOwner != null
        && writeReplaceOwner.getPackageName().equals(type.getPackageName())
        && TypeCategory.findHookOwner("readResolve", type) != null;
  }
}
