package io.inorder.it.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.config.Config;
import io.inorder.config.Mode;
import io.inorder.it.support.Polling;
import io.inorder.it.support.Ports;
import io.inorder.it.support.ProjectPaths;
import io.inorder.metrics.DisorderStats;
import io.inorder.metrics.Gauges;
import io.inorder.metrics.MetricsReporter;
import io.inorder.metrics.PipelineStats;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.jr.ob.JSON;

/**
 * Checks the endpoint, the alert rules and the dashboard with Prometheus's own programs. The
 * endpoint runs in this JVM, since the configuration rejects a pipeline name that needs escaping.
 */
@Tag("promtool")
class PrometheusIT {
  private static final MetricsReporter reporter =
      new MetricsReporter((_, _) -> {}, () -> new Class<?>[0]);
  private static int metricsPort;

  @TempDir Path directory;

  @BeforeAll
  static void startEndpoint() {
    var stats = new PipelineStats("<b>\"} 1\n\\", () -> new Gauges(Mode.ORDER, 0, 0, 0, 0, 0, 0));
    stats.recordInput(new DisorderStats.Cursor(), new long[] {1}, 1);
    stats.countPassThrough("handle");
    metricsPort = Ports.findFreePort();
    reporter.publish(Config.parse("metrics.port = " + metricsPort), List.of(stats), null);
  }

  @AfterAll
  static void stopEndpoint() {
    reporter.close(List.of(), null);
  }

  @Test
  void promtoolAcceptsTheEndpoint() throws Exception {
    String metrics = fetchText(metricsPort, "/metrics");

    assertThat(metrics).contains("{pipeline=\"<b>\\\"} 1\\n\\\\\",reason=\"handle\"} 1.0");
    ExternalCommand.run(directory, metrics, "promtool", "check", "metrics");
  }

  @Test
  void theAlertRulesFireAsExpectedAndUseOnlyExportedMetrics() throws Exception {
    Path rules = ProjectPaths.resolveFile("docs/alerts.yml");
    Path cases = ProjectPaths.resolveFile("it-tests/src/test/resources/monitoring/alert-cases.yml");
    String metrics = fetchText(metricsPort, "/metrics");

    ExternalCommand.run(directory, "", "promtool", "check", "rules", rules.toString());
    ExternalCommand.run(directory, "", "promtool", "test", "rules", cases.toString());
    assertThat(Pattern.compile("inorder_\\w+").matcher(Files.readString(rules)).results())
        .map(MatchResult::group)
        .isNotEmpty()
        .allSatisfy(metric -> assertThat(metrics).contains("# TYPE " + metric + " "));
  }

  @Test
  void everyDashboardQueryReturnsSeriesFromTheEndpoint() throws IOException {
    Files.writeString(
        directory.resolve("prometheus.yml"),
        """
        scrape_configs:
          - job_name: inorder
            scrape_interval: 1s
            static_configs:
              - targets: ["127.0.0.1:%d"]
        """
            .formatted(metricsPort));
    int port = Ports.findFreePort();
    List<String> command =
        List.of(
            "prometheus",
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=tsdb",
            "--web.listen-address=127.0.0.1:" + port);

    try (var prometheus = new ExternalCommand(directory, "", command)) {
      Polling.await("two scrapes")
          .ignoreExceptionsInstanceOf(IOException.class)
          .untilAsserted(() ->
              assertThat(runQuery(port, "count_over_time(inorder_mode[1m]) > 1"))
                  .as(prometheus::readOutput)
                  .isNotEmpty());

      assertThat(readDashboardQueries())
          .isNotEmpty()
          .allSatisfy(query -> assertThat(runQuery(port, query)).as(query).isNotEmpty());
    }
  }

  /** Substitutes the variables as Grafana does when all values are selected. */
  private static List<String> readDashboardQueries() {
    List<?> panels =
        (List<?>) JSON.std.mapFrom(ProjectPaths.readText("docs/dashboard.json")).get("panels");
    return panels.stream()
        .flatMap(panel -> ((List<?>) ((Map<?, ?>) panel).get("targets")).stream())
        .map(target -> (String) ((Map<?, ?>) target).get("expr"))
        .map(query ->
            query.replace("$__rate_interval", "1m").replaceAll("\\$(pipeline|instance)", "(?s).+"))
        .toList();
  }

  private static List<?> runQuery(int port, String query) throws IOException {
    String response = fetchText(port, "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8));
    return (List<?>) ((Map<?, ?>) JSON.std.mapFrom(response).get("data")).get("result");
  }

  private static String fetchText(int port, String path) throws IOException {
    try (InputStream body = URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }
}
