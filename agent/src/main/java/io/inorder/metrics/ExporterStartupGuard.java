package io.inorder.metrics;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides when the agent may use JMX and the JDK's HTTP server. Both initialize {@code
 * java.util.logging}, and the first initialization of that or of the MBean server fixes their
 * implementation classes. An application that selects its own through a system property must
 * initialize them first.
 */
final class ExporterStartupGuard {
  private static final List<String> PROPERTIES =
      List.of("java.util.logging.manager", "javax.management.builder.initial");

  /** Until this timeout or its first write, the application may still set {@link #PROPERTIES}. */
  private static final int STARTUP_TIMEOUT_SECONDS = 20;

  private final Supplier<Class<?>[]> loadedClasses;
  private int elapsedSeconds;
  private boolean foundBefore;

  ExporterStartupGuard(Supplier<Class<?>[]> loadedClasses) {
    this.loadedClasses = loadedClasses;
  }

  /**
   * Returns the context class loader with which to start the exporters, or null to be called again
   * a second later. A configured class is loaded shortly before it is installed, so it must be
   * found by two calls.
   */
  @Nullable ClassLoader findContextLoader(boolean hasSeenRecords) {
    if (!hasSeenRecords && ++elapsedSeconds < STARTUP_TIMEOUT_SECONDS) {
      return null;
    }
    ClassLoader system = ClassLoader.getSystemClassLoader();
    ClassLoader loader = system;
    for (String property : PROPERTIES) {
      String name = System.getProperty(property, "");
      if (name.isEmpty() || system.getResource(name.replace('.', '/') + ".class") != null) {
        continue;
      }
      Class<?> configuredClass =
          Arrays.stream(loadedClasses.get())
              .filter(type -> type.getName().equals(name))
              .findFirst()
              .orElse(null);
      if (configuredClass == null) {
        return null;
      }
      loader = configuredClass.getClassLoader() == null ? loader : configuredClass.getClassLoader();
    }
    boolean ready = loader.equals(system) || foundBefore;
    foundBefore = true;
    return ready ? loader : null;
  }
}
