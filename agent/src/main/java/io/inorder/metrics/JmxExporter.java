package io.inorder.metrics;

import io.inorder.config.Mode;
import java.lang.management.ManagementFactory;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** Registers one MBean for the agent and one for each pipeline. Not thread-safe. */
final class JmxExporter {
  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final ObjectName agentName = new ObjectName("io.inorder:type=Agent");
  private final Map<PipelineMetricsCollector, ObjectName> registered = new HashMap<>();
  private final ModeSetter modeSetter;

  JmxExporter(ModeSetter modeSetter) throws JMException {
    this.modeSetter = modeSetter;
    AgentMXBean agent = mode -> modeSetter.setMode(null, parseMode(mode));
    server.registerMBean(new StandardMBean(agent, AgentMXBean.class, true), agentName);
  }

  void syncPipelines(Collection<PipelineMetricsCollector> collectors) throws JMException {
    for (PipelineMetricsCollector collector : List.copyOf(registered.keySet())) {
      if (!collectors.contains(collector)) {
        server.unregisterMBean(registered.remove(collector));
      }
    }
    for (PipelineMetricsCollector collector : collectors) {
      if (!registered.containsKey(collector)) {
        String name = collector.getName();
        var objectName =
            new ObjectName(
                "io.inorder:type=Pipeline,name="
                    + (name.matches("[\\w.-]+") ? name : ObjectName.quote(name)));
        server.registerMBean(
            new PipelineBean(collector, mode -> modeSetter.setMode(name, parseMode(mode))),
            objectName);
        registered.put(collector, objectName);
      }
    }
  }

  void close() throws JMException {
    syncPipelines(List.of());
    server.unregisterMBean(agentName);
  }

  private static Mode parseMode(String text) {
    for (Mode mode : Mode.values()) {
      if (mode.name().equalsIgnoreCase(String.valueOf(text).strip())) {
        return mode;
      }
    }
    throw new IllegalArgumentException(
        "'" + text + "' is not a mode; use off, observe, sort or order");
  }
}
