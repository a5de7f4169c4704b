package io.inorder.it.support;

import static java.util.stream.Collectors.joining;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Builds the text of agent configurations. */
public final class TestConfigs {
  private static final Pattern WRITER_KEY = Pattern.compile("(?m)^pipeline\\.([^.]+)\\.writer\\b");

  private TestConfigs() {}

  /**
   * Returns a pipeline with the writer {@code type#method}, whose records have the timestamp {@code
   * time}.
   */
  public static String createPipeline(
      String name, Class<?> type, String method, String... settings) {
    return formatSettings(name, "writer = " + type.getName() + "#" + method, "timestamp = time")
        + formatSettings(name, settings);
  }

  /** Prefixes each of {@code settings}, such as {@code window = 1s}, with its pipeline. */
  public static String formatSettings(String pipeline, String... settings) {
    return Stream.of(settings)
        .map(setting -> "pipeline." + pipeline + "." + setting + "\n")
        .collect(joining());
  }

  /** Adds what deferred delivery requires to every pipeline of {@code config} that has a writer. */
  public static String deferAll(String config) {
    return config
        + "\ndir = inorder-data\n"
        + WRITER_KEY
            .matcher(config)
            .results()
            .map(key -> formatSettings(key.group(1), "delivery = deferred"))
            .collect(joining());
  }
}
