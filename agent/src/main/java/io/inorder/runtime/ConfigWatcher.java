package io.inorder.runtime;

import io.inorder.config.Config;
import io.inorder.config.ConfigException;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the configuration file whenever its content changes. Not thread-safe. */
final class ConfigWatcher {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  /** Exceeds the maximum size of a valid file. */
  private static final int MAX_COMPARED_BYTES = (1 << 20) + 1;

  private final Path file;
  private final Consumer<Config> onChange;
  private final Consumer<ConfigException> onError;
  private byte[] appliedContent = {};
  private byte[] lastContent = {};
  private boolean hasValidConfig;

  /** Whether the file may be missing or empty, which ends once it has content. */
  private boolean optional;

  ConfigWatcher(
      Path file, boolean optional, Consumer<Config> onChange, Consumer<ConfigException> onError) {
    this.file = file;
    this.optional = optional;
    this.onChange = onChange;
    this.onError = onError;
  }

  void loadConfig() {
    lastContent = readContent();
    appliedContent = lastContent;
    optional &= lastContent.length == 0;
    Config config;
    try {
      config = optional ? Config.loadIfPresent(file) : Config.load(file);
    } catch (ConfigException e) {
      log.error(
          "{}. {}",
          e.getMessage(),
          hasValidConfig
              ? "The last good settings stay in force"
              : "The application runs untouched");
      onError.accept(e);
      return;
    }
    hasValidConfig = true;
    onChange.accept(config);
  }

  /** Loads a change once two consecutive polls agree, so that a partially saved file is ignored. */
  void pollFile() {
    byte[] previousContent = lastContent;
    lastContent = readContent();
    if (Arrays.equals(lastContent, previousContent)
        && !Arrays.equals(lastContent, appliedContent)) {
      loadConfig();
    }
  }

  private byte[] readContent() {
    // An exception on every poll would be the main cost of an agent without a file.
    if (optional && !file.toFile().exists()) {
      return new byte[0];
    }
    try (var in = new FileInputStream(file.toFile())) {
      return in.readNBytes(MAX_COMPARED_BYTES);
    } catch (IOException _) {
      // Config.load reports the error.
      return new byte[0];
    }
  }
}
