package io.inorder.config;

/** What a held call returns, as the {@code result} key declares it. */
public sealed interface ResultSpec {
  /** {@code void}: callers ignore the result, so null, zero or false will do. */
  record Nothing() implements ResultSpec {}

  /** {@code count}: the number of records in the call, in the form of the writer's return type. */
  record Count() implements ResultSpec {}

  /** Text to convert to the return type: {@code true}, {@code 0}, {@code null}, {@code OK}. */
  record Literal(String text) implements ResultSpec {}

  /** {@code type#CONSTANT}: a static field. */
  record Constant(MemberRef field) implements ResultSpec {}

  /** {@code type#factory()}: a static method without parameters, called for each held call. */
  record Factory(MemberRef method) implements ResultSpec {}

  /** Throws {@link IllegalArgumentException}, with the remedy, for a malformed member. */
  static ResultSpec parse(String text) {
    if (text.equalsIgnoreCase("void")) {
      return new Nothing();
    }
    if (text.equalsIgnoreCase("count")) {
      return new Count();
    }
    if (!text.contains("#")) {
      return new Literal(text);
    }
    try {
      return text.endsWith("()")
          ? new Factory(MemberRef.parse(text.substring(0, text.length() - 2)))
          : new Constant(MemberRef.parse(text));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "write void, count, a literal, type#CONSTANT or type#factory()", e);
    }
  }
}
