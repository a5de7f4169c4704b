package io.inorder.config;

import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;

/** One pipeline's settings, checked and immutable. */
public final class PipelineConfig {
  private final String name;
  private final Map<ConfigKey<?>, Object> values;
  private final Mode mode;

  PipelineConfig(String name, Map<ConfigKey<?>, Object> values, Mode globalMode, Path dir) {
    this.name = name;
    this.values = values;
    Mode requestedMode =
        globalMode == Mode.OFF ? Mode.OFF : get(PipelineKeys.MODE).orElse(globalMode);
    this.mode =
        requestedMode == Mode.OFF || Rollout.includes(get(PipelineKeys.ROLLOUT), dir)
            ? requestedMode
            : Mode.OBSERVE;
  }

  /** In lower case, and valid as a directory name. */
  public String getName() {
    return name;
  }

  /** The value of one of the {@link PipelineKeys}. */
  @SuppressWarnings("unchecked") // Each value came from its own key's parser.
  public <T> T get(ConfigKey<T> key) {
    return (T) Objects.requireNonNull(values.get(key), "not a pipeline's key");
  }

  /** The key as the user writes it, for messages: {@code pipeline.orders.window}. */
  public String getFullName(ConfigKey<?> key) {
    return KeyNames.getPrefix(name) + key.getName();
  }

  /** Returns the effective mode on this instance, after the global mode and the rollout. */
  public Mode getMode() {
    return mode;
  }

  public Durability getDurability() {
    return get(PipelineKeys.DURABILITY);
  }

  public boolean isDeferred() {
    return get(PipelineKeys.DELIVERY) == Delivery.DEFERRED;
  }

  /** Whether the two differ at most in {@code mode} and {@code rollout}. */
  public boolean equalsIgnoringMode(PipelineConfig other) {
    return name.equals(other.name)
        && PipelineKeys.ALL.stream()
            .filter(key -> key != PipelineKeys.MODE && key != PipelineKeys.ROLLOUT)
            .allMatch(key -> get(key).equals(other.get(key)));
  }
}
