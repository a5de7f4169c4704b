package io.inorder.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.tools.attach.VirtualMachine;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Polling;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.StatusReader;
import io.inorder.it.support.TestConfigs;
import io.inorder.it.support.WriterCall;
import io.inorder.metrics.AgentStatus;
import io.inorder.metrics.Metric;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.openmbean.TabularData;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.jr.ob.JSON;

/** Reads the metrics of a running agent and switches its mode from another process. */
class MonitoringIT {
  /** Long enough that held records stay held until something drains them. */
  private static final String CONFIG =
      ScriptedApp.createConfig(ScriptedAppDriver.LONG_WINDOW) + "metrics.port = 0\n";

  private static final String PIPELINE_BEAN = "io.inorder:type=Pipeline,name=events";

  private final HttpClient http = HttpClient.newHttpClient();

  @TempDir Path directory;

  @Test
  void statusAndJmxReportHeldRecordsAndSwitchModeDrainsThem() throws Exception {
    try (RunningJvm app = startWithTwoHeldRecords()) {
      JMXConnector jmx = connectJmx(app);
      assertThat(JvmBuilder.cli(directory, "status").run().awaitSuccess().getStdout())
          .contains("process " + app.pid() + " is running", "events: mode order")
          .containsPattern("window +10 min")
          .containsPattern("in +3 records, 33.3% older")
          .containsPattern("held +2");
      MBeanServerConnection beans = jmx.getMBeanServerConnection();
      ObjectName pipeline = new ObjectName(PIPELINE_BEAN);
      ObjectName agent = new ObjectName("io.inorder:type=Agent");
      Polling.await("the pipeline's MBean").until(() -> beans.isRegistered(pipeline));
      assertThat(beans.getAttribute(pipeline, "HeldRecords")).isEqualTo(2L);
      assertThat((TabularData) beans.getAttribute(pipeline, "PassedThrough"))
          .returns(0, TabularData::size);
      assertThatThrownBy(() -> switchMode(beans, agent, "unknown"))
          .hasMessageContaining("use off, observe, sort or order");

      switchMode(beans, agent, "off");
      WriterCall.awaitWrite(app, "b");
      awaitMode(app, "off");
      assertThat(WriterCall.awaitWrite(app.send("[d@4, c@3]"), "c").isDeferred()).isFalse();

      switchMode(beans, pipeline, "order");
      awaitMode(app, "order");
      assertThat(beans.getAttribute(pipeline, "Mode")).isEqualTo("order");
      app.send("[f@6, e@5]", "close").awaitLine("CLOSED");
      assertThat(WriterCall.getMainChannelNames(app))
          .containsExactly("w", "a", "b", "d", "c", "e", "f");
      jmx.close();
      app.closeInput();
      app.awaitSuccess();
    }

    RunningJvm stopped = JvmBuilder.cli(directory, "status", "--json").run();
    assertThat(stopped.awaitExit()).isEqualTo(1);
    assertThat(JSON.std.mapFrom(stopped.getStdout())).containsEntry("running", false);
  }

  @Test
  void theMetricsEndpointIsReadOnly() throws Exception {
    try (RunningJvm app = startWithTwoHeldRecords()) {
      URI metrics = awaitEndpoint(app);
      assertThat(metrics.getHost()).isEqualTo("127.0.0.1");
      String before = sendRequest("GET", metrics).body();
      assertThat(before).contains("inorder_held_records{pipeline=\"events\"} 2.0");

      for (String method : List.of("POST", "PUT", "DELETE", "PATCH")) {
        assertThat(sendRequest(method, metrics).statusCode()).as(method).isEqualTo(405);
      }
      for (String path : List.of("/", "/mode", "/-/quit", "/agent.properties")) {
        assertThat(sendRequest("POST", metrics.resolve(path)).statusCode()).as(path).isEqualTo(404);
      }
      assertThat(sendRequest("GET", metrics.resolve("/metrics?mode=off")).statusCode())
          .isEqualTo(200);

      app.send("[c@3]");
      awaitHeld(app, 3);
      assertThat(StatusReader.readStatus(directory, "events").mode()).isEqualTo("order");
      assertThat(directory.resolve(JvmBuilder.CONFIG_FILE)).hasContent(CONFIG);
      app.closeInput();
      app.awaitSuccess();
    }
  }

  @Test
  void observeWarnsThatOneWriterWouldBeSaturated() throws IOException {
    String config = ScriptedApp.CONFIG.replace("mode = order", "mode = observe");
    try (RunningJvm app = JvmBuilder.main(directory, ScriptedApp.class).agent(config).start()) {
      app.send("slow s 200");
      for (int call = 0; app.findLines("WARN", "drops when full").isEmpty(); call += 2) {
        assertThat(call).as(app::getOutput).isLessThan(600);
        app.send("async [s@" + (call + 1) + "]", "[s@" + call + "]").awaitLines(call + 2, "WRITE");
      }
      app.closeInput();
      assertThat(app.awaitSuccess().findLines("WARN", "events", "% busy")).hasSize(1);
    }

    String report = JvmBuilder.cli(directory, "report", "--json").run().awaitSuccess().getStdout();
    Map<?, ?> pipelineReport =
        (Map<?, ?>) ((List<?>) JSON.std.mapFrom(report).get("pipelines")).getFirst();
    assertThat((Double) pipelineReport.get("writer_busy_mean"))
        .as("two callers")
        .isBetween(0.5, 2.0);
  }

  @Test
  void metricsAreExportedWhileTheDirectoryIsUnwritable() throws Exception {
    // Permissions would not stop root, but no user can create a directory below a file.
    Files.createFile(directory.resolve("file"));

    assertMetricsAreExported(directory.resolve("file/data"));
  }

  @Test
  void metricsAreExportedWhileAnotherJvmLocksTheDirectory() throws Exception {
    try (RunningJvm owner = startWithTwoHeldRecords()) {
      Path dataDirectory = directory.resolve("inorder-data");

      assertMetricsAreExported(dataDirectory);

      assertThat(AgentStatus.read(dataDirectory).pid()).isEqualTo(owner.pid());
    }
  }

  private void assertMetricsAreExported(Path dataDirectory) throws Exception {
    String config =
        "mode = order\nmetrics.port = 0\ndir = "
            + dataDirectory
            + "\n"
            + TestConfigs.createPipeline("events", ScriptedApp.Store.class, "write");
    try (RunningJvm app = createJvm(directory.resolve("second"), config).start()) {
      URI metrics = awaitEndpoint(app);
      Polling.await("the scraped record count")
          .untilAsserted(() ->
              assertThat(sendRequest("GET", metrics).body())
                  .contains("inorder_records_in_total{pipeline=\"events\"} 3.0"));
      try (JMXConnector jmx = connectJmx(app)) {
        assertThat(
                jmx.getMBeanServerConnection()
                    .getAttribute(new ObjectName(PIPELINE_BEAN), "RecordsIn"))
            .isEqualTo(3L);
      }
    }
  }

  private static JvmBuilder createJvm(Path workingDirectory, String config) {
    return ScriptedAppDriver.createJvm(workingDirectory)
        .property("java.rmi.server.hostname", "127.0.0.1")
        .agent(config)
        .args("[w@0]", "[b@2, a@1]");
  }

  private RunningJvm startWithTwoHeldRecords() {
    RunningJvm app = createJvm(directory, CONFIG).start();
    awaitHeld(app, 2);
    return app;
  }

  private void awaitHeld(RunningJvm app, long records) {
    StatusReader.awaitStatus(
        app, directory, "events", status -> status.get(Metric.HELD_RECORDS).longValue() == records);
  }

  private void awaitMode(RunningJvm app, String mode) {
    StatusReader.awaitStatus(app, directory, "events", status -> status.mode().equals(mode));
  }

  private static URI awaitEndpoint(RunningJvm app) {
    String line = app.awaitLine("Metrics are at ");
    return URI.create(line.substring(line.indexOf("http://")));
  }

  private HttpResponse<String> sendRequest(String method, URI uri)
      throws IOException, InterruptedException {
    var body = method.equals("GET") ? BodyPublishers.noBody() : BodyPublishers.ofString("mode=off");
    return http.send(
        HttpRequest.newBuilder(uri).method(method, body).build(), BodyHandlers.ofString());
  }

  /** Connects as JConsole does to a local process. */
  @SuppressWarnings("BanJNDI") // The address comes from the JVM that this test started.
  private static JMXConnector connectJmx(RunningJvm app) throws Exception {
    VirtualMachine jvm = VirtualMachine.attach(Long.toString(app.pid()));
    try {
      return JMXConnectorFactory.connect(new JMXServiceURL(jvm.startLocalManagementAgent()));
    } finally {
      jvm.detach();
    }
  }

  private static void switchMode(MBeanServerConnection beans, ObjectName bean, String mode)
      throws Exception {
    beans.invoke(bean, "switchMode", new Object[] {mode}, new String[] {String.class.getName()});
  }
}
