package io.inorder.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.config.Config;
import io.inorder.config.Mode;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The destinations of a pipeline's metrics: Prometheus, JMX and the status file. */
class ExportersTest {
  private static final String MARKUP = "a\"} 1\n<b>\\,type=*";

  @TempDir Path dir;
  private final MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
  private final PipelineStats stats = new FakePipeline(MARKUP, FakePipeline.START).stats;
  private final MetricsReporter reporter = new MetricsReporter((_, _) -> {}, () -> new Class<?>[0]);

  @Test
  void prometheusShowsCountersGaugesAndHistograms() throws Exception {
    FakePipeline pipeline = new FakePipeline("orders", FakePipeline.START).setMode(Mode.ORDER);
    pipeline.stats.countPassThrough("transaction");

    assertThat(scrapeMetrics(pipeline.run(10, 250)))
        .contains(
            "inorder_records_in_total{pipeline=\"orders\"} 40.0",
            "inorder_adjacent_regressions_in_total{pipeline=\"orders\"} 10.0",
            "inorder_adjacent_regressions_out_total{pipeline=\"orders\"} 0.0",
            "inorder_writer_busy_seconds_total{pipeline=\"orders\"} 2.5",
            "inorder_passed_through_calls_total{pipeline=\"orders\",reason=\"transaction\"} 1.0",
            "inorder_held_records{pipeline=\"orders\"} 7.0",
            "inorder_watermark_lag_seconds{pipeline=\"orders\"} 0.02",
            "inorder_journal_bytes{pipeline=\"orders\"} 4096.0",
            "inorder_mode{mode=\"order\",pipeline=\"orders\"} 1.0",
            "inorder_lateness_seconds_bucket{pipeline=\"orders\",le=\"0.1\"} 30",
            "inorder_lateness_seconds_bucket{pipeline=\"orders\",le=\"0.25\"} 40",
            "inorder_hold_seconds_count{pipeline=\"orders\"} 40");
  }

  @Test
  void markupInANameStaysInsideItsLabel() throws Exception {
    assertThat(scrapeMetrics(new FakePipeline(MARKUP, FakePipeline.START).run(1, 1)))
        .contains("inorder_records_in_total{pipeline=\"a\\\"} 1\\n<b>\\\\,type=*\"} 4.0")
        .allMatch(line -> line.startsWith("inorder_") || line.startsWith("# "));
  }

  @AfterEach
  void closeReporter() {
    reporter.close(List.of(stats), dir);
  }

  @Test
  void jmxFollowsThePipelinesWhateverTheirNames() throws JMException {
    var name = new ObjectName("io.inorder:type=Pipeline,name=" + ObjectName.quote(MARKUP));
    publish("mode = observe", dir);
    assertThat(beans.isRegistered(name)).as("before the application has written").isFalse();

    recordOneInput();
    stats.countDuplicates(5);
    publish("mode = observe", dir);
    assertThat(beans.getAttribute(name, "DuplicateRecords")).isEqualTo(5L);

    reporter.publish(Config.parse("mode = observe"), List.of(), dir);
    assertThat(beans.isRegistered(name)).isFalse();
    closeReporter();
    assertThat(beans.queryNames(new ObjectName("io.inorder:*"), null)).isEmpty();
  }

  @Test
  void aPortInUseLeavesStatusAndHistoryWorking() throws IOException {
    recordOneInput();
    stats.countPassThrough("handle");
    try (var occupiedSocket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      publish("metrics.port = " + occupiedSocket.getLocalPort(), dir);
    }

    AgentStatus status = AgentStatus.read(dir);
    assertThat(status.running()).isTrue();
    assertThat(status.pipelines().getFirst().passedThrough()).isEqualTo(Map.of("handle", 1L));
    assertThat(dir.resolve("history/open.jsonl")).exists();
    closeReporter();
    assertThat(AgentStatus.read(dir).running()).isFalse();
  }

  @Test
  void countersSurviveAChangeOfThePortAndOfTheDirectory() throws IOException {
    recordOneInput();
    publish("mode = observe", null);
    recordOneInput();
    publish("metrics.port = 0", dir);

    assertThat(AgentStatus.read(dir).pipelines().getFirst().get(Metric.RECORDS_IN)).isEqualTo(2);
  }

  @Test
  void theEndpointSetsNoHttpServerSystemProperty() throws Exception {
    scrapeMetrics(new FakePipeline("orders", FakePipeline.START));

    assertThat(System.getProperties().stringPropertyNames())
        .noneMatch(name -> name.startsWith("sun.net.httpserver."));
  }

  @Test
  void writerTimeBeforeRegistrationIsNotReportedAsOverload() throws Exception {
    Thread.sleep(200);
    stats.recordWriterCall(200 * FakePipeline.MS, 1);
    closeReporter();

    List<HistorySample> samples = new ArrayList<>();
    new HistoryStore(dir).read(Instant.EPOCH, bucket -> samples.addAll(bucket.samples()));
    assertThat(samples).singleElement().matches(sample -> sample.getBusyFraction() <= 1);
  }

  @Test
  void theManualListsEveryMetric() throws Exception {
    List<String> names =
        scrapeMetrics(new FakePipeline("orders", FakePipeline.START).run(1, 1)).stream()
            .filter(line -> line.startsWith("# TYPE "))
            .map(line -> "`" + line.split(" ", -1)[2] + "`")
            .toList();

    assertThat(names).hasSizeGreaterThan(Metric.values().length);
    assertThat(Files.readString(Path.of("../docs/operations.md"))).contains(names);
  }

  private void recordOneInput() {
    stats.recordInput(new DisorderStats.Cursor(), new long[] {1}, 1);
  }

  private void publish(String config, Path dataDirectory) {
    reporter.publish(Config.parse(config), List.of(stats), dataDirectory);
  }

  private static List<String> scrapeMetrics(FakePipeline pipeline)
      throws IOException, InterruptedException {
    var metrics = new PrometheusMetrics(List.of(pipeline.collector));
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (var endpoint = new PrometheusEndpoint(address, metrics)) {
      URI uri = URI.create("http://127.0.0.1:" + endpoint.getPort() + "/metrics");
      return HttpClient.newHttpClient()
          .send(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofLines())
          .body()
          .toList();
    }
  }
}
