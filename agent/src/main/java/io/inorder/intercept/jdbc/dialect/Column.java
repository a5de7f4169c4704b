package io.inorder.intercept.jdbc.dialect;

import java.io.Serializable;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column as the catalog describes it.
 *
 * @param typeName in lower case
 * @param size the maximum length of text or bytes, the precision of a decimal, or the bit count of
 *     an integer; 0 if unlimited
 * @param isUnicode whether it can store any character, as opposed to ASCII only
 * @param labels the values of an enum
 */
public record Column(
    String name,
    String typeName,
    ColumnType type,
    long size,
    int scale,
    boolean isUnsigned,
    boolean isUnicode,
    boolean isNullable,
    Default defaultKind,
    Set<String> labels)
    implements Serializable {

  /** What the column stores when an insert omits it. */
  enum Default {
    NONE,
    CONSTANT_OR_TIME,
    RANDOM,
    SEQUENCE,

    /** A sequence that rejects explicit values. */
    IDENTITY_ALWAYS,

    COMPUTED,

    /** An expression that may depend on the session. */
    OTHER;

    private static final Pattern SEQUENCE_PATTERN =
        Pattern.compile("nextval\\('[^']*'::regclass\\)|next value for \\S+");
    private static final Pattern RANDOM_PATTERN =
        Pattern.compile("(gen_random_uuid|uuid_generate_v4|uuidv[47]|random_uuid|uuid)\\(\\)");
    private static final Pattern CONSTANT_PATTERN =
        Pattern.compile(
            "((timestamp |date |json |u&|b)?'([^']|'')*+'|-?[\\d.]+|true|false"
                + "|(now|current_timestamp|localtimestamp|current_date|clock_timestamp"
                + "|statement_timestamp|transaction_timestamp)(\\(\\d*\\))?)"
                + "(::[\\w .\"\\[\\]]+(\\([\\d,]+\\))?)?");

    /** Classifies a default's SQL text, or one of the words that the catalog queries use. */
    static Default forExpression(@Nullable String expression) {
      String text = expression == null ? "null" : expression.toLowerCase(Locale.ROOT);
      return switch (text) {
        case "identity" -> SEQUENCE;
        case "identity always" -> IDENTITY_ALWAYS;
        case "computed" -> COMPUTED;
        case String _ when text.equals("null") || text.startsWith("null::") -> NONE;
        case String _ when SEQUENCE_PATTERN.matcher(text).matches() -> SEQUENCE;
        case String _ when RANDOM_PATTERN.matcher(text).matches() -> RANDOM;
        case String _ when CONSTANT_PATTERN.matcher(text).matches() -> CONSTANT_OR_TIME;
        default -> OTHER;
      };
    }

    boolean isUnique() {
      return isSequence() || this == RANDOM;
    }

    boolean isSequence() {
      return this == SEQUENCE || this == IDENTITY_ALWAYS;
    }
  }
}
