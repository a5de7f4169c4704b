package io.inorder.runtime;

import io.inorder.config.Config;
import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.instrument.Instrumenter;
import io.inorder.intercept.jdbc.JdbcInterception;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Instruments the JDBC drivers once a pipeline needs it, and supplies the table pipelines. */
final class JdbcLifecycle {
  private final Instrumenter instrumenter;
  private final Collection<Pipeline> pipelines;
  private volatile @Nullable JdbcInterception interception;

  /** {@code pipelines} is a live view. */
  JdbcLifecycle(Instrumenter instrumenter, Collection<Pipeline> pipelines) {
    this.instrumenter = instrumenter;
    this.pipelines = pipelines;
  }

  synchronized void applyConfig(Config config) {
    if (interception == null && config.getPipelines().stream().anyMatch(JdbcLifecycle::needsJdbc)) {
      interception = JdbcInterception.install(instrumenter);
    }
    runPeriodicTasks();
  }

  private static boolean needsJdbc(PipelineConfig config) {
    return !config.get(PipelineKeys.TABLE).isEmpty()
        || (config.get(PipelineKeys.WRITER).isPresent() && !config.isDeferred());
  }

  /** Also picks up a reload that had to wait for buffered records. */
  synchronized void runPeriodicTasks() {
    JdbcInterception current = interception;
    if (current != null) {
      List<PipelineComponents> all = pipelines.stream().map(Pipeline::getComponents).toList();
      current.setTablePipelines(
          all.stream().map(components -> components.tables).filter(Objects::nonNull).toList(),
          all.stream()
              .map(components -> components.deferredTables)
              .filter(Objects::nonNull)
              .toList());
      current.runPeriodicTasks();
    }
  }

  void reportUnmatched() {
    JdbcInterception current = interception;
    if (current != null) {
      current.reportUnmatched();
    }
  }
}
