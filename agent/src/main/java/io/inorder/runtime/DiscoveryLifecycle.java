package io.inorder.runtime;

import io.inorder.config.Config;
import io.inorder.config.GlobalKeys;
import io.inorder.config.Mode;
import io.inorder.instrument.Instrumenter;
import io.inorder.intercept.jdbc.discovery.TableDiscovery;
import io.inorder.jvm.BestEffort;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Runs table discovery while the configuration has no pipeline and its mode is not {@code off}. */
final class DiscoveryLifecycle {
  private final Instrumenter instrumenter;
  private final DataDirectoryProvider directory;
  private volatile @Nullable TableDiscovery discovery;

  DiscoveryLifecycle(Instrumenter instrumenter, DataDirectoryProvider directory) {
    this.instrumenter = instrumenter;
    this.directory = directory;
  }

  void applyConfig(Config config, boolean applicationRunning) {
    if (!config.getPipelines().isEmpty() || config.get(GlobalKeys.MODE) == Mode.OFF) {
      stop();
    } else if (discovery == null) {
      discovery = new TableDiscovery(instrumenter, applicationRunning);
      LoggerFactory.getLogger("inorder")
          .info(
              "No pipeline is configured, so all JDBC inserts are observed and none is changed. For a configuration, run: java -jar inorder-agent.jar suggest {}",
              config.get(GlobalKeys.DIR));
    }
  }

  void runPeriodicTasks() throws IOException {
    TableDiscovery current = discovery;
    if (current != null) {
      current.runPeriodicTasks(directory.getIfAvailable());
    }
  }

  void saveAll() {
    TableDiscovery current = discovery;
    if (current != null) {
      BestEffort.run("save the observed tables", () -> current.saveAll(directory.getIfAvailable()));
    }
  }

  void stop() {
    TableDiscovery current = discovery;
    if (current != null) {
      current.stop();
      saveAll();
      discovery = null;
    }
  }
}
