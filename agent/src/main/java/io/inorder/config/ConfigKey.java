package io.inorder.config;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A setting's name, default, parser and help. A parser rejects a value by throwing {@link
 * IllegalArgumentException} whose message is the remedy and does not repeat the value.
 */
public final class ConfigKey<T> {
  private final String name;
  private final String defaultText;
  private final Function<String, T> parser;
  private final String help;

  private ConfigKey(String name, String defaultText, Function<String, T> parser, String help) {
    this.name = name;
    this.defaultText = defaultText;
    this.parser = parser;
    this.help = help;
  }

  static <T> ConfigKey<T> of(
      String name, String defaultText, Function<String, T> parser, String help) {
    return new ConfigKey<>(name, defaultText, parser, help);
  }

  /** Absent by default, and when its value is blank. */
  static <T> ConfigKey<Optional<T>> optional(String name, Function<String, T> parser, String help) {
    return of(
        name,
        "",
        text -> text.isEmpty() ? Optional.empty() : Optional.of(parser.apply(text)),
        help);
  }

  /** Absent when its value is {@code auto}, which is the default. */
  static <T> ConfigKey<Optional<T>> auto(String name, Function<String, T> parser, String help) {
    return of(
        name,
        "auto",
        text -> {
          try {
            return text.equalsIgnoreCase("auto")
                ? Optional.empty()
                : Optional.of(parser.apply(text));
          } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(e.getMessage() + ", or auto", e);
          }
        },
        help);
  }

  /** Comma separated, and empty by default. */
  static <T> ConfigKey<List<T>> list(String name, Function<String, T> parser, String help) {
    return of(
        name,
        "",
        text -> ValueParsers.splitList(text).stream().map(parser).distinct().toList(),
        help);
  }

  /** The name in the file, without {@code pipeline.NAME.} for a pipeline's key. */
  public String getName() {
    return name;
  }

  /** The default as a user would write it; blank if there is none. */
  public String getDefaultText() {
    return defaultText;
  }

  String getHelp() {
    return help;
  }

  public T getDefaultValue() {
    return parse(getDefaultText());
  }

  T parse(String text) {
    return parser.apply(text);
  }

  @Override
  public String toString() {
    return name;
  }
}
