package io.inorder.intercept.method.codec;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Lists the application classes in encoded values with their fields, one line per class: {@code
 * name TAB field=type TAB ...}. The serializer sets an unmatched field to its default, so the
 * manifest is needed to distinguish a compatible class change from one that loses data.
 */
final class SchemaManifest {
  private SchemaManifest() {}

  static String format(Collection<ClassMetadata> classes) {
    Set<Class<?>> types = new HashSet<>();
    for (ClassMetadata metadata : classes) {
      types.add(getNamedClass(metadata.type));
      for (Field field : metadata.fields) {
        if (field.getType().isEnum()) {
          types.add(field.getType());
        }
      }
    }
    return types.stream()
        .filter(type -> !TypeCategory.isJdkClass(type))
        .map(SchemaManifest::formatLine)
        .sorted()
        .collect(joining("\n"));
  }

  /** Loads the classes of {@code manifest}. Throws if one has changed incompatibly. */
  static Set<Class<?>> resolveClasses(String manifest, ClassLoader loader) throws CodecException {
    Set<Class<?>> types = new HashSet<>();
    for (String line : manifest.lines().toList()) {
      List<String> columns = List.of(line.split("\t", -1));
      Class<?> type = loadClass(columns.get(0), loader);
      if (type.isInterface() && columns.size() > 1) {
        throw new CodecException(type.getName() + " is now an interface");
      }
      if (!type.isInterface() && ClassMetadata.of(type).unsupportedReason != null) {
        throw new CodecException(
            type.getName() + " is now " + ClassMetadata.of(type).unsupportedReason);
      }
      requireCompatible(type, columns.subList(1, columns.size()));
      types.add(type);
    }
    return types;
  }

  /** Returns the element class of an array, the enum of a constant body, or else {@code type}. */
  static Class<?> getNamedClass(Class<?> type) {
    if (type.isArray()) {
      return getNamedClass(type.getComponentType());
    }
    Class<?> parent = type.getSuperclass();
    return parent != null && parent.isEnum() ? parent : type;
  }

  private static Class<?> loadClass(String name, ClassLoader loader) throws CodecException {
    try {
      return Class.forName(name, false, loader);
    } catch (ClassNotFoundException | LinkageError e) {
      throw new CodecException("the writer's class loader cannot load " + name);
    }
  }

  private static void requireCompatible(Class<?> type, List<String> storedColumns)
      throws CodecException {
    Map<String, String> added = getFieldTypes(type);
    Set<String> removed = new TreeSet<>();
    for (String column : storedColumns) {
      String field = column.substring(0, column.indexOf('='));
      String storedType = column.substring(field.length() + 1);
      String currentType = added.remove(field);
      if (currentType == null) {
        removed.add(field);
      } else if (!currentType.equals(storedType)) {
        throw new CodecException(
            type.getName()
                + "."
                + field
                + " changed its type from "
                + storedType
                + " to "
                + currentType);
      }
    }
    if (!removed.isEmpty() && !added.isEmpty()) {
      throw new CodecException(
          "%s removed %s and added %s, so a field may have been renamed"
              .formatted(type.getName(), removed, added.keySet()));
    }
  }

  private static String formatLine(Class<?> type) {
    List<String> columns = new ArrayList<>(List.of(type.getName()));
    getFieldTypes(type).forEach((field, fieldType) -> columns.add(field + "=" + fieldType));
    return String.join("\t", columns);
  }

  private static Map<String, String> getFieldTypes(Class<?> type) {
    Map<String, String> types = new TreeMap<>();
    ClassMetadata.of(type)
        .storedFields
        .forEach((name, field) -> types.put(name, field.getGenericType().getTypeName()));
    return types;
  }
}
