package io.inorder.runtime;

import static java.util.Objects.requireNonNull;

import io.inorder.config.Config;
import io.inorder.config.ConfigException;
import io.inorder.config.ConfigKey;
import io.inorder.config.GlobalKeys;
import io.inorder.config.Mode;
import io.inorder.config.PipelineConfig;
import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.instrument.Instrumenter;
import io.inorder.jvm.BestEffort;
import io.inorder.jvm.DaemonThreads;
import io.inorder.log.AgentLog;
import io.inorder.metrics.MetricsReporter;
import io.inorder.metrics.PipelineStats;
import io.inorder.source.kafka.KafkaInstrumentation;
import java.lang.instrument.Instrumentation;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the configuration whenever it changes, and runs the periodic tasks. */
public final class Agent {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  private static final long POLL_INTERVAL_NANOS = 200_000_000;
  private static final int POLLS_PER_SECOND = 5;

  /** Keeps the initialization of the metrics out of the application's startup. */
  private static final int METRICS_DELAY_SECONDS = 2;

  /** A configured method that has not matched after this long is reported. */
  private static final int UNMATCHED_REPORT_DELAY_SECONDS = 60;

  private final Instrumentation instrumentation;
  private final PipelineRegistry pipelines = new PipelineRegistry(this::afterExit);
  private volatile @Nullable Components components;
  private volatile int secondsSinceChange;
  private boolean applicationRunning;

  /** Created with each valid configuration, up to the first that has a pipeline. */
  private record Components(
      Config config,
      Instrumenter instrumenter,
      DefaultAgentServices services,
      MetricsReporter metrics,
      KafkaInstrumentation kafka,
      JdbcLifecycle jdbc,
      DiscoveryLifecycle discovery) {
    Components withConfig(Config changed) {
      return new Components(changed, instrumenter, services, metrics, kafka, jdbc, discovery);
    }

    @Nullable Path findDirectory() {
      DataDirectory directory = services.directory.getIfAvailable();
      return directory == null ? null : directory.getPath();
    }
  }

  private Agent(Instrumentation instrumentation, boolean attached) {
    this.instrumentation = instrumentation;
    this.applicationRunning = attached;
  }

  /** Starts the agent. Nothing is instrumented while {@code configFile} is invalid. */
  public static void start(
      Instrumentation instrumentation, Path configFile, boolean isFileOptional) {
    // Only premain runs on the thread that is about to call main.
    var agent = new Agent(instrumentation, !Thread.currentThread().getName().equals("main"));
    var watcher =
        new ConfigWatcher(configFile, isFileOptional, agent::applyConfig, agent::applyOffSwitches);
    watcher.loadConfig();
    agent.applicationRunning = true;
    DaemonThreads.startThread("watcher", () -> agent.pollConfig(watcher));
  }

  private synchronized void applyConfig(Config config) {
    AgentLog.setLevel(config.get(GlobalKeys.LOG_LEVEL));
    Components previous = components;
    Components current;
    if (previous == null) {
      current = createComponents(config, new Instrumenter(instrumentation, pipelines));
    } else if (pipelines.getAllByName().isEmpty()) {
      // No pipeline depends on the restart-only keys yet, and a journal must be in the new dir.
      previous.discovery.stop();
      previous.metrics.close(List.of(), previous.findDirectory());
      BestEffort.run("release the data directory", previous.services.directory::close);
      current = createComponents(config, previous.instrumenter);
    } else {
      current = previous.withConfig(config);
      warnAboutRestartOnlyKeys(previous.config, config);
    }
    config.getWarnings().forEach(log::warn);
    current.services.setPipelineCount(config.getPipelines().size());
    current.services.directory.setRequired(
        config.getPipelines().stream().anyMatch(PipelineConfig::isDeferred));
    for (PipelineConfig pipelineConfig : config.getPipelines()) {
      pipelines
          .getAllByName()
          .computeIfAbsent(
              pipelineConfig.getName(),
              name -> new Pipeline(pipelineConfig, current.services, applicationRunning))
          .configure(pipelineConfig, pipelineConfig.getMode());
    }
    pipelines
        .getAllByName()
        .forEach((name, pipeline) -> {
          if (config.findPipeline(name).isEmpty()) {
            pipeline.setMode(Mode.OFF);
            // Its instrumentation is about to be removed, so later calls will not wait for its
            // buffer.
            pipeline.drain();
          }
        });
    components = current;
    secondsSinceChange = 0;
    current.discovery.applyConfig(config, applicationRunning);
    current.instrumenter.applyConfig(config);
    current.jdbc.applyConfig(config);
    current.kafka.applyConfig(config, name -> pipelines.get(name).getSourceCoordinator());
  }

  private Components createComponents(Config config, Instrumenter instrumenter) {
    var services = new DefaultAgentServices(config, instrumenter);
    return new Components(
        config,
        instrumenter,
        services,
        new MetricsReporter(this::switchMode, instrumentation::getAllLoadedClasses),
        new KafkaInstrumentation(instrumenter, services.getSequences()),
        new JdbcLifecycle(instrumenter, pipelines.getAllByName().values()),
        new DiscoveryLifecycle(instrumenter, services.directory));
  }

  private static void warnAboutRestartOnlyKeys(Config previous, Config current) {
    for (ConfigKey<?> key :
        List.of(
            GlobalKeys.DIR,
            GlobalKeys.SEQUENCE_JDBC_URL,
            GlobalKeys.SEQUENCE_USER,
            GlobalKeys.SEQUENCE_PASSWORD,
            GlobalKeys.SEQUENCE_CHUNK)) {
      if (!previous.get(key).equals(current.get(key))) {
        log.warn("The change of {} takes effect at the next start", key.getName());
      }
    }
  }

  private void applyOffSwitches(ConfigException exception) {
    pipelines
        .getAllByName()
        .forEach((name, pipeline) -> {
          if (exception.switchesOff(name)) {
            pipeline.setMode(Mode.OFF);
          }
        });
  }

  /**
   * Applies a mode set through JMX, until the file next changes. A null {@code name} selects all.
   */
  private void switchMode(@Nullable String name, Mode mode) {
    for (PipelineConfig pipelineConfig : requireNonNull(components).config.getPipelines()) {
      if (name == null || name.equals(pipelineConfig.getName())) {
        pipelines.get(pipelineConfig.getName()).setMode(mode);
      }
    }
  }

  private void pollConfig(ConfigWatcher watcher) {
    for (long pollCount = 1; ; pollCount++) {
      LockSupport.parkNanos(POLL_INTERVAL_NANOS);
      // Clears the interrupt status, or parkNanos would return at once from now on.
      Thread.interrupted();
      BestEffort.run("reload the configuration", watcher::pollFile);
      Components current = components;
      if (current != null && pollCount % POLLS_PER_SECOND == 0) {
        runPeriodicTasks(current, pollCount / POLLS_PER_SECOND);
      }
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the watcher thread increments it.
  private void runPeriodicTasks(Components current, long uptimeSeconds) {
    for (Pipeline pipeline : pipelines.getAllByName().values()) {
      BestEffort.run("run the periodic tasks of a pipeline", pipeline::runPeriodicTasks);
    }
    BestEffort.run("run the periodic JDBC tasks", current.jdbc::runPeriodicTasks);
    BestEffort.run("save the observed tables", current.discovery::runPeriodicTasks);
    if (uptimeSeconds >= METRICS_DELAY_SECONDS) {
      BestEffort.run(
          "update the metrics",
          () ->
              current.metrics.publish(
                  current.config, listStats(current.config), current.findDirectory()));
    }
    if (++secondsSinceChange == 1) {
      BestEffort.run(
          "search for orphaned journals",
          () -> current.services.directory.reportOrphanedJournals(current.config));
    } else if (secondsSinceChange == UNMATCHED_REPORT_DELAY_SECONDS) {
      BestEffort.run("report unmatched methods", current.instrumenter::reportUnmatched);
      BestEffort.run("report unmatched tables", current.jdbc::reportUnmatched);
    }
  }

  private void afterExit() {
    Components current = components;
    if (current != null) {
      current.services.directory.reportOrphanedJournals(current.config);
      current.instrumenter.reportUnmatched();
      current.jdbc.reportUnmatched();
      current.discovery.saveAll();
      current.metrics.close(listStats(current.config), current.findDirectory());
    }
  }

  private List<PipelineStats> listStats(Config config) {
    return config.getPipelines().stream()
        .map(pipeline -> pipelines.get(pipeline.getName()).getStats())
        .toList();
  }
}
