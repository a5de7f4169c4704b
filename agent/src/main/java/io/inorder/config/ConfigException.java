package io.inorder.config;

import java.util.Set;

/**
 * An invalid configuration. The message is one line with the key, the value and the remedy, and
 * never contains a password. {@code mode = off} applies despite any other error.
 */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Set<String> keysSetToOff;

  ConfigException(String message, Set<String> keysSetToOff) {
    super(message);
    this.keysSetToOff = keysSetToOff;
  }

  /** Whether some source still sets the global mode to off. */
  public boolean switchesOff() {
    return keysSetToOff.contains(GlobalKeys.MODE.getName());
  }

  /** Whether some source still switches this pipeline off, by its own mode or the global one. */
  public boolean switchesOff(String pipeline) {
    return switchesOff()
        || keysSetToOff.contains(KeyNames.getPrefix(pipeline) + PipelineKeys.MODE.getName());
  }
}
