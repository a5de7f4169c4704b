package io.inorder.config;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reads settings from system properties and the environment. Those are shared with other software
 * (Kubernetes sets {@code INORDER_PORT} for a service of that name), so a name that does not even
 * resemble a key is ignored.
 */
final class OverrideParser {
  private static final String PROPERTY = "inorder.";
  private static final String VARIABLE = "INORDER_";

  private OverrideParser() {}

  static List<RawSetting> fromProperties(Map<String, String> properties) {
    List<RawSetting> settings = new ArrayList<>();
    new TreeMap<>(properties)
        .forEach((name, value) -> {
          if (name.startsWith(PROPERTY)) {
            addIfKeyLike(
                settings,
                name.substring(PROPERTY.length()).toLowerCase(Locale.ROOT),
                value,
                "system property " + name);
          }
        });
    return settings;
  }

  /**
   * A variable's name has no dots or hyphens, so it is matched against the keys of {@code
   * pipelines}.
   */
  static List<RawSetting> fromEnvironment(
      Map<String, String> environment, Collection<String> pipelines) {
    Map<String, String> knownKeys = new HashMap<>();
    for (ConfigKey<?> key : GlobalKeys.ALL) {
      knownKeys.put(normalizeName(key.getName()), key.getName());
    }
    for (String pipeline : pipelines) {
      for (ConfigKey<?> key : PipelineKeys.ALL) {
        String name = KeyNames.getPrefix(pipeline) + key.getName();
        knownKeys.put(normalizeName(name), name);
      }
    }
    List<RawSetting> settings = new ArrayList<>();
    new TreeMap<>(environment)
        .forEach((name, value) -> {
          // Deployment templates leave a variable blank to mean that it is not set.
          if (name.startsWith(VARIABLE) && !value.isBlank()) {
            String normalizedName = normalizeName(name.substring(VARIABLE.length()));
            addIfKeyLike(
                settings,
                knownKeys.containsKey(normalizedName)
                    ? knownKeys.get(normalizedName)
                    : inferKey(normalizedName),
                value,
                "environment variable " + name);
          }
        });
    return settings;
  }

  private static String inferKey(String normalizedName) {
    if (!normalizedName.startsWith(normalizeName(KeyNames.PIPELINE))) {
      return normalizedName;
    }
    String rest = normalizedName.substring(KeyNames.PIPELINE.length());
    int splitIndex =
        PipelineKeys.ALL.stream()
            .filter(key -> rest.endsWith("-" + key.getName()))
            .map(key -> rest.length() - key.getName().length() - 1)
            .min(Comparator.naturalOrder())
            .orElse(rest.lastIndexOf('-'));
    return splitIndex < 0
        ? KeyNames.PIPELINE + rest
        : KeyNames.getPrefix(rest.substring(0, splitIndex)) + rest.substring(splitIndex + 1);
  }

  private static void addIfKeyLike(
      List<RawSetting> settings, String key, String value, String origin) {
    if (key.startsWith(KeyNames.PIPELINE)
        || KeyNames.suggestKey(key)
            .filter(suggestedKey -> !isCommonWord(suggestedKey))
            .isPresent()) {
      settings.add(new RawSetting(key, value.strip(), origin));
    }
  }

  /** {@code INORDER_KEY} is more likely an unrelated secret than a misplaced pipeline key. */
  private static boolean isCommonWord(String key) {
    return key.endsWith("." + PipelineKeys.KEY.getName())
        || key.endsWith("." + PipelineKeys.ID.getName());
  }

  private static String normalizeName(String name) {
    return name.toLowerCase(Locale.ROOT).replace('.', '-').replace('_', '-');
  }
}
