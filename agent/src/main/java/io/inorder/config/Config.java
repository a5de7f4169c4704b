package io.inorder.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;

/**
 * All settings, validated and immutable. A system property overrides an environment variable, which
 * overrides the file; a mode of {@code off} from any source takes precedence. Each factory throws
 * {@link ConfigException} at the first error.
 */
public final class Config {
  private static final int MAX_FILE_BYTES = 1 << 20;

  private final Map<ConfigKey<?>, Object> values;
  private final List<PipelineConfig> pipelines;
  private final boolean explicitDirectory;
  private final List<String> warnings;

  private Config(ConfigSources sources) {
    sources.checkKeys();
    explicitDirectory = sources.hasKey(GlobalKeys.DIR.getName());
    values = sources.parseValues("", GlobalKeys.ALL);
    pipelines =
        sources.getPipelineNames().stream()
            .map(name ->
                new PipelineConfig(
                    name,
                    sources.parseValues(KeyNames.getPrefix(name), PipelineKeys.ALL),
                    get(GlobalKeys.MODE),
                    get(GlobalKeys.DIR)))
            .toList();
    var validator = new ConfigValidator(sources, pipelines);
    validator.validate();
    warnings = validator.findWarnings();
  }

  /** Reads the file, and applies this JVM's system properties and environment. */
  public static Config load(Path file) {
    Map<String, String> properties = getSystemProperties();
    String problem;
    try (InputStream in = new FileInputStream(file.toFile())) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length <= MAX_FILE_BYTES) {
        return parse(new String(bytes, UTF_8), file.toString(), properties, System.getenv());
      }
      problem = "larger than 1 MiB; give the path of the agent's properties file";
    } catch (IOException e) {
      problem =
          Files.isRegularFile(file)
              ? "cannot be read; give this user read access to it"
              : "no such file; give the path of the agent's properties file";
    }
    throw new ConfigSources(List.of(), properties, System.getenv())
        .createError(file.toAbsolutePath() + ": " + problem);
  }

  /** Like {@link #load}, but a file that is missing or empty has no settings. */
  public static Config loadIfPresent(Path file) {
    return file.toFile().length() == 0
        ? new Config(new ConfigSources(List.of(), getSystemProperties(), System.getenv()))
        : load(file);
  }

  private static Map<String, String> getSystemProperties() {
    Map<String, String> properties = new HashMap<>();
    Properties system = System.getProperties();
    for (String name : system.stringPropertyNames()) {
      properties.put(name, system.getProperty(name, ""));
    }
    return properties;
  }

  /** Reads the text of a file, with no overrides. */
  public static Config parse(String text) {
    return parse(text, "configuration", Map.of(), Map.of());
  }

  static Config parse(
      String text,
      String fileName,
      Map<String, String> properties,
      Map<String, String> environment) {
    List<RawSetting> file = ConfigFileParser.parseSettings(text, fileName);
    ConfigSources sources = new ConfigSources(file, properties, environment);
    // An editor truncates the file while saving; that state must not be applied.
    if (file.isEmpty() && sources.getPipelineNames().isEmpty()) {
      throw sources.createError(
          fileName
              + ": holds no settings; set pipeline.NAME.table or pipeline.NAME.writer, and pipeline.NAME.timestamp");
    }
    return new Config(sources);
  }

  public static boolean isPipelineName(String name) {
    return KeyNames.PIPELINE_NAME.matcher(name).matches();
  }

  /** The value of one of the {@link GlobalKeys}. */
  @SuppressWarnings("unchecked") // Each value came from its own key's parser.
  public <T> T get(ConfigKey<T> key) {
    return (T) Objects.requireNonNull(values.get(key), "not a global key");
  }

  /** Whether the user set {@code dir}, which declares that it outlives the JVM. */
  public boolean hasExplicitDirectory() {
    return explicitDirectory;
  }

  /** Returns a message for each group of valid settings that has no effect. */
  public List<String> getWarnings() {
    return warnings;
  }

  /** In the order of their first mention. */
  public List<PipelineConfig> getPipelines() {
    return pipelines;
  }

  public Optional<PipelineConfig> findPipeline(String name) {
    return pipelines.stream()
        .filter(pipeline -> pipeline.getName().equalsIgnoreCase(name))
        .findFirst();
  }
}
