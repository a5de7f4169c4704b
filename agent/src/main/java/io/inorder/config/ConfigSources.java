package io.inorder.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Merges the file, the environment and the system properties, in increasing precedence. */
final class ConfigSources {
  private final List<List<RawSetting>> layers;
  private final Map<String, RawSetting> effectiveSettings = new LinkedHashMap<>();
  private final Set<String> keysSetToOff = new HashSet<>();

  ConfigSources(
      List<RawSetting> file, Map<String, String> properties, Map<String, String> environment) {
    List<RawSetting> fromProperties = OverrideParser.fromProperties(properties);
    List<RawSetting> fileAndProperties = new ArrayList<>(file);
    fileAndProperties.addAll(fromProperties);
    layers =
        List.of(
            file,
            OverrideParser.fromEnvironment(environment, collectPipelineNames(fileAndProperties)),
            fromProperties);
    for (List<RawSetting> layer : layers) {
      for (RawSetting setting : layer) {
        if (!keysSetToOff.contains(setting.key())) {
          effectiveSettings.put(setting.key(), setting);
        }
        if (setting.isOff() && ("." + setting.key()).endsWith("." + GlobalKeys.MODE.getName())) {
          keysSetToOff.add(setting.key());
        }
      }
    }
  }

  /** Throws for an unknown key, a key that one source gives two values, and undecodable text. */
  void checkKeys() {
    for (List<RawSetting> layer : layers) {
      Map<String, RawSetting> seen = new HashMap<>();
      for (RawSetting setting : layer) {
        if (setting.key().indexOf(0) >= 0
            || (setting.key() + setting.value()).indexOf('\uFFFD') >= 0) {
          throw createError(setting.origin() + ": this is not UTF-8 text; save it as UTF-8");
        }
        KeyNames.findRemedy(setting.key())
            .ifPresent(remedy -> {
              throw createError(setting.formatError(remedy));
            });
        RawSetting earlier = seen.put(setting.key(), setting);
        if (earlier != null && !earlier.value().equals(setting.value())) {
          throw createError(
              setting.formatError(earlier.origin() + " gives this key another value; keep one"));
        }
      }
    }
  }

  Set<String> getPipelineNames() {
    return collectPipelineNames(effectiveSettings.values());
  }

  /** The value or default of each of the keys. */
  Map<ConfigKey<?>, Object> parseValues(String prefix, List<ConfigKey<?>> keys) {
    Map<ConfigKey<?>, Object> values = new HashMap<>();
    for (ConfigKey<?> key : keys) {
      RawSetting setting = effectiveSettings.get(prefix + key.getName());
      try {
        values.put(key, key.parse(setting == null ? key.getDefaultText() : setting.value()));
      } catch (IllegalArgumentException e) {
        throw createError(prefix + key.getName(), String.valueOf(e.getMessage()));
      }
    }
    return values;
  }

  boolean hasKey(String key) {
    return effectiveSettings.containsKey(key);
  }

  ConfigException createError(String key, String remedy) {
    RawSetting setting = effectiveSettings.get(key);
    return createError(setting == null ? key + ": " + remedy : setting.formatError(remedy));
  }

  ConfigException createError(String message) {
    return new ConfigException(message, keysSetToOff);
  }

  private static Set<String> collectPipelineNames(Iterable<RawSetting> settings) {
    Set<String> names = new LinkedHashSet<>();
    for (RawSetting setting : settings) {
      KeyNames.findPipelineName(setting.key()).ifPresent(names::add);
    }
    return names;
  }
}
