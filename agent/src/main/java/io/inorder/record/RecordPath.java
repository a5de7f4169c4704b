package io.inorder.record;

import io.inorder.record.PropertyAccessor.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A dotted path into an object. A segment is a getter, a record accessor, a field of any
 * visibility, a map key, or a list or array index. A {@code String} or {@code byte[]} is read as
 * JSON, and an {@code Optional} is unwrapped. Thread-safe; never throws.
 */
public final class RecordPath {
  private static final int MAX_SUGGESTED_NAMES = 30;

  private final String text;
  private final PathSegment[] segments;

  private RecordPath(String text, boolean isColumnName) {
    this.text = text;
    this.segments =
        Arrays.stream(text.split("\\.", -1))
            .map(name -> new PathSegment(name, isColumnName))
            .toArray(PathSegment[]::new);
  }

  /** {@code text} must have no empty segment, which the configuration validates. */
  public static RecordPath of(String text) {
    return new RecordPath(text, /* isColumnName= */ false);
  }

  /** Whether {@code property} is named like {@code column}, ignoring case and underscores. */
  public static boolean matchesColumn(String property, String column) {
    return property.replace("_", "").equalsIgnoreCase(column.replace("_", ""));
  }

  /** Returns the path to the property that {@linkplain #matchesColumn matches} a column. */
  static RecordPath forColumn(String column) {
    return new RecordPath(column, /* isColumnName= */ true);
  }

  /** Returns the method names that {@code segment} may denote, in lookup order. */
  public static List<String> getGetterNames(String segment) {
    String capitalized = segment.substring(0, 1).toUpperCase(Locale.ROOT) + segment.substring(1);
    return List.of("get" + capitalized, "is" + capitalized, segment);
  }

  /**
   * Returns the property name of a bean getter, such as {@code createdAt} for {@code getCreatedAt}.
   */
  public static Optional<String> toPropertyName(String getter) {
    return getter.length() > 3
            && getter.startsWith("get")
            && Character.isUpperCase(getter.charAt(3))
            && !getter.equals("getClass")
        ? Optional.of(Character.toLowerCase(getter.charAt(3)) + getter.substring(4))
        : Optional.empty();
  }

  /**
   * Returns the value, or null if it is null or unreadable; {@link #explainNull} gives the cause.
   */
  public @Nullable Object read(@Nullable Object root) {
    try {
      Object value = root;
      for (int i = 0; i < segments.length && value != null; i++) {
        PropertyAccessor accessor = segments[i].getAccessor(value);
        if (accessor.kind == Kind.JSON) {
          return JsonPathReader.read(value, segments, i);
        }
        value = unwrap(accessor.get(value));
      }
      return value;
    } catch (Throwable t) {
      return null;
    }
  }

  /** Like {@link #read}, but passes the value to {@code converter} without boxing a primitive. */
  long readTimestamp(@Nullable Object root, TimestampConverter converter) {
    try {
      Object value = root;
      int lastIndex = segments.length - 1;
      for (int i = 0; i <= lastIndex && value != null; i++) {
        PropertyAccessor accessor = segments[i].getAccessor(value);
        if (i == lastIndex && accessor.kind == Kind.INTEGER) {
          return converter.convertLong(accessor.getLong(value));
        }
        if (i == lastIndex && accessor.kind == Kind.DOUBLE) {
          return converter.convertDouble(accessor.getDouble(value));
        }
        if (accessor.kind == Kind.JSON) {
          return converter.convert(JsonPathReader.read(value, segments, i));
        }
        value = unwrap(accessor.get(value));
      }
      return converter.convert(value);
    } catch (Throwable t) {
      return TimestampExtractor.UNREADABLE;
    }
  }

  /** Returns true if the class of {@code root} has a member for the first segment. */
  boolean hasFirstSegment(@Nullable Object root) {
    Kind kind = root == null ? Kind.MISSING : segments[0].getAccessor(root).kind;
    return kind == Kind.INTEGER || kind == Kind.DOUBLE || kind == Kind.OBJECT;
  }

  List<String> getSegmentNames() {
    return Arrays.stream(segments).map(segment -> segment.name).toList();
  }

  /** Explains why {@link #read} returned null. Names classes and members, never record contents. */
  public String explainNull(@Nullable Object root) {
    Object value = root;
    String subject = "the object";
    for (int i = 0; i < segments.length && value != null; i++) {
      String type = value.getClass().getTypeName();
      subject = "'" + segments[i].name + "' of " + type;
      try {
        PropertyAccessor accessor = segments[i].getAccessor(value);
        if (accessor.kind == Kind.MISSING) {
          List<String> names = MemberLookup.listPropertyNames(value.getClass());
          return "there is no "
              + subject
              + ", which has: "
              + String.join(", ", names.subList(0, Math.min(names.size(), MAX_SUGGESTED_NAMES)));
        }
        if (accessor.kind == Kind.JSON) {
          return "the "
              + type
              + " is not JSON with a value at '"
              + String.join(".", getSegmentNames().subList(i, segments.length))
              + "'";
        }
        value = unwrap(accessor.get(value));
      } catch (Throwable t) {
        return subject + " threw " + t.getClass().getName();
      }
    }
    return subject + " is null or absent";
  }

  private static @Nullable Object unwrap(@Nullable Object value) {
    if (value instanceof OptionalLong number) {
      return number.isPresent() ? number.getAsLong() : null;
    }
    return value instanceof Optional<?> optional ? optional.orElse(null) : value;
  }

  @Override
  public String toString() {
    return text;
  }
}
