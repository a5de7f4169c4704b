package io.inorder.metrics;

import io.inorder.config.Config;
import io.inorder.config.GlobalKeys;
import io.inorder.jvm.BestEffort;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Objects;
import javax.management.JMException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Runs JMX and the Prometheus endpoint once {@link ExporterStartupGuard} allows. Not thread-safe.
 */
final class Exporters {
  /** The process that this one replaces may still be bound to the port. */
  private static final int UPDATES_PER_BIND_ATTEMPT = 10;

  private record Address(String host, int port) {}

  private final ModeSetter modeSetter;
  private final ExporterStartupGuard startupGuard;
  private final Collection<PipelineMetricsCollector> collectors;
  private long updateCount;
  private @Nullable JmxExporter jmx;
  private @Nullable Address address;
  private @Nullable PrometheusEndpoint endpoint;

  /** Reads the live collection {@code collectors} at each update and each scrape. */
  Exporters(
      ModeSetter modeSetter,
      ExporterStartupGuard startupGuard,
      Collection<PipelineMetricsCollector> collectors) {
    this.modeSetter = modeSetter;
    this.startupGuard = startupGuard;
    this.collectors = collectors;
  }

  /** Follows the set of pipelines, {@code metrics.host} and {@code metrics.port}. */
  void update(Config config) {
    if (updateCount == 0 && collectors.isEmpty() && config.get(GlobalKeys.METRICS_PORT).isEmpty()) {
      return;
    }
    Thread thread = Thread.currentThread();
    ClassLoader previousLoader = thread.getContextClassLoader();
    ClassLoader loader =
        updateCount > 0
            ? previousLoader
            : startupGuard.findContextLoader(
                collectors.stream().anyMatch(PipelineMetricsCollector::hasSeenRecords));
    if (loader == null) {
      return;
    }
    thread.setContextClassLoader(loader);
    BestEffort.run("export metrics over JMX", this::updateJmx);
    BestEffort.run(
        "serve Prometheus metrics on metrics.host and metrics.port", () -> updateEndpoint(config));
    thread.setContextClassLoader(previousLoader);
    updateCount++;
  }

  void close() {
    BestEffort.run("stop the Prometheus endpoint", this::stopEndpoint);
    if (jmx != null) {
      BestEffort.run("unregister the MBeans", jmx::close);
    }
  }

  private void updateJmx() throws JMException {
    if (updateCount == 0) {
      jmx = new JmxExporter(modeSetter);
    }
    if (jmx != null) {
      jmx.syncPipelines(collectors);
    }
  }

  private void updateEndpoint(Config config) throws IOException {
    Address configured =
        config
            .get(GlobalKeys.METRICS_PORT)
            .map(port -> new Address(config.get(GlobalKeys.METRICS_HOST), port))
            .orElse(null);
    if (!Objects.equals(configured, address)) {
      address = configured;
      stopEndpoint();
    } else if (updateCount % UPDATES_PER_BIND_ATTEMPT != 0) {
      return;
    }
    if (endpoint == null && configured != null) {
      endpoint =
          new PrometheusEndpoint(
              new InetSocketAddress(configured.host, configured.port),
              new PrometheusMetrics(collectors));
      LoggerFactory.getLogger("inorder")
          .info("Metrics are at http://{}:{}/metrics", configured.host, endpoint.getPort());
    }
  }

  private void stopEndpoint() {
    if (endpoint != null) {
      endpoint.close();
      endpoint = null;
    }
  }
}
