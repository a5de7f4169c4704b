package io.inorder.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/**
 * Assigns an instance a rollout position that is stable across restarts and uniform over a fleet.
 */
final class Rollout {
  private Rollout() {}

  static boolean includes(double fraction, Path dir) {
    return fraction >= 1 || computePosition(getHostName(), dir) < fraction;
  }

  /** Returns a value in {@code [0, 1)}. */
  static double computePosition(String host, Path dir) {
    long hash =
        UUID.nameUUIDFromBytes((host + "\n" + dir).getBytes(UTF_8)).getMostSignificantBits();
    return (hash >>> 32) / 0x1p32;
  }

  /** {@code InetAddress.getLocalHost} would ask DNS, which can stall the start for seconds. */
  private static String getHostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException notLinux) {
      Map<String, String> environment = System.getenv();
      return environment.getOrDefault("COMPUTERNAME", environment.getOrDefault("HOSTNAME", ""));
    }
  }
}
