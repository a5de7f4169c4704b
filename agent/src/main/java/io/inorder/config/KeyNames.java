package io.inorder.config;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Builds, parses and corrects the full names of keys. */
final class KeyNames {
  static final String PIPELINE = "pipeline.";

  /** A pipeline's name becomes a directory name, so Windows device names are excluded. */
  static final Pattern PIPELINE_NAME =
      Pattern.compile("(?!(con|prn|aux|nul|com\\d|lpt\\d)$)[a-z0-9][a-z0-9_-]{0,63}");

  private static final List<String> GLOBAL_KEYS =
      GlobalKeys.ALL.stream().map(ConfigKey::getName).toList();
  private static final List<String> PIPELINE_KEYS =
      PipelineKeys.ALL.stream().map(ConfigKey::getName).toList();

  private KeyNames() {}

  static String getPrefix(String pipeline) {
    return PIPELINE + pipeline + ".";
  }

  /** The NAME of {@code pipeline.NAME.key}, whether or not it is a valid one. */
  static Optional<String> findPipelineName(String key) {
    int end = key.lastIndexOf('.');
    return key.startsWith(PIPELINE) && end >= PIPELINE.length()
        ? Optional.of(key.substring(PIPELINE.length(), end))
        : Optional.empty();
  }

  /** Returns the remedy for an unknown key, or empty for a valid one. */
  static Optional<String> findRemedy(String key) {
    Optional<String> pipeline = findPipelineName(key);
    if (pipeline.isEmpty()
        ? GLOBAL_KEYS.contains(key)
        : PIPELINE_KEYS.contains(getLastSegment(key))) {
      return pipeline
          .filter(name -> !PIPELINE_NAME.matcher(name).matches())
          .map(name ->
              "name the pipeline with at most 64 letters, digits, - and _, valid as a directory name");
    }
    List<String> knownKeys = pipeline.isEmpty() ? GLOBAL_KEYS : PIPELINE_KEYS;
    return Optional.of(
        "unknown key; "
            + suggestKey(key)
                .map(suggestedKey -> "did you mean " + suggestedKey + "?")
                .orElse("use one of " + String.join(", ", knownKeys)));
  }

  static Optional<String> suggestKey(String key) {
    Optional<String> pipeline = findPipelineName(key);
    Optional<String> global =
        NameSuggester.findNearest(pipeline.isEmpty() ? key : getLastSegment(key), GLOBAL_KEYS);
    Optional<String> local =
        NameSuggester.findNearest(getLastSegment(key), PIPELINE_KEYS)
            .map(name -> getPrefix(pipeline.orElse("NAME")) + name);
    return pipeline.isEmpty() ? global.or(() -> local) : local.or(() -> global);
  }

  private static String getLastSegment(String key) {
    return key.substring(key.lastIndexOf('.') + 1);
  }
}
