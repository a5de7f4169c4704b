package io.inorder.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OverrideParserTest {
  @ParameterizedTest
  @CsvSource({
    "sort,  '',    observe, observe",
    "sort,  order, observe, observe",
    "sort,  order, ,        order",
    "sort,  '',    ,        sort",
    "off,   order, order,   off",
    "order, off,   order,   off",
    "order, order, OFF,     off"
  })
  void appliesPropertyOverVariableOverFileAndOffOverAll(
      String file, String variable, String property, String expected) {
    Config config =
        read(
            "mode = " + file,
            property == null ? Map.of() : Map.of("inorder.mode", property),
            Map.of("INORDER_MODE", variable));

    assertThat(config.getPipelines().get(0).getMode()).hasToString(expected);
  }

  @Test
  void aVariableReachesKeysWithAnyPunctuation() {
    Config config =
        read(
            "pipeline.audit_log.enqueue = a.B#c",
            Map.of(),
            Map.of(
                "INORDER_SEQUENCE_JDBC_URL", "jdbc:h2:mem:",
                "INORDER_PIPELINE_AUDIT_LOG_MAX_WINDOW", "9s",
                "INORDER_PIPELINE_NEW_ONE_KAFKA_TOPICS", "t",
                "INORDER_PIPELINE_NEW_ONE_MAX_WINDOW", "7s"));

    assertThat(config.get(GlobalKeys.SEQUENCE_JDBC_URL)).contains("jdbc:h2:mem:");
    assertThat(config.getPipelines())
        .map(PipelineConfig::getName)
        .containsExactly("orders", "audit_log", "new-one");
    assertThat(config.getPipelines())
        .map(pipeline -> pipeline.get(PipelineKeys.MAX_WINDOW))
        .containsExactly(Duration.ofSeconds(5), Duration.ofSeconds(9), Duration.ofSeconds(7));
  }

  @Test
  void namesSourceInError() {
    assertThatThrownBy(() -> read("", Map.of("inorder.pipeline.orders.window", "5"), Map.of()))
        .hasMessageContainingAll("system property inorder.pipeline.orders.window", "unit");
    assertThatThrownBy(() -> read("", Map.of(), Map.of("INORDER_MDOE", "off")))
        .hasMessageContainingAll("environment variable INORDER_MDOE", "did you mean mode?");
    assertThatThrownBy(() -> read("", Map.of(), Map.of("INORDER_PIPELINE_ORDER_MODE", "off")))
        .hasMessageContaining("did you mean pipeline orders?");
  }

  @Test
  void ignoresUnrelatedNames() {
    Config config =
        read(
            "mode = order",
            Map.of("inorder.test.root", "/", "mode", "off"),
            Map.of(
                "INORDER_PORT",
                "tcp://10.0.0.1:80",
                "INORDER_SERVICE_HOST",
                "10.0.0.1",
                "INORDER_HOME",
                "/opt",
                "INORDER_KEY",
                "hunter2",
                "INORDER_ID",
                "7",
                "MODE",
                "off"));

    assertThat(config.get(GlobalKeys.MODE)).isEqualTo(Mode.ORDER);
  }

  @Test
  void offInTheEnvironmentSurvivesABadFile() {
    assertThatThrownBy(() -> read("oops", Map.of(), Map.of("INORDER_MODE", "off")))
        .isInstanceOfSatisfying(ConfigException.class, e -> assertThat(e.switchesOff()).isTrue());
  }

  private static Config read(
      String more, Map<String, String> properties, Map<String, String> environment) {
    return Config.parse(ConfigTest.PLAIN + more, "file", properties, environment);
  }
}
