package io.inorder.config;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
  static final String PLAIN =
      """
      pipeline.orders.writer = com.acme.OrderDao#insertAll(java.util.List)
      pipeline.orders.timestamp = createdAt
      """;

  @Test
  void defaultsChangeNothingAndLoseNothing() {
    Config config = Config.parse(PLAIN);
    PipelineConfig orders = config.getPipelines().get(0);

    assertThat(orders.getMode()).isEqualTo(Mode.OBSERVE);
    assertThat(orders.getDurability()).isEqualTo(Durability.FSYNC);
    assertThat(orders.isDeferred()).isFalse();
    assertThat(orders.get(PipelineKeys.RETRY)).isFalse();
    assertThat(orders.get(PipelineKeys.WINDOW)).isEmpty();
    assertThat(orders.get(PipelineKeys.RECEIVERS)).isEqualTo(ReceiverMode.SEPARATE);
    assertThat(config.get(GlobalKeys.METRICS_PORT)).isEmpty();
    assertThat(config.get(GlobalKeys.METRICS_HOST)).isEqualTo("127.0.0.1");
    assertThat(config.get(GlobalKeys.DIR)).isEqualTo(Path.of("inorder-data").toAbsolutePath());
  }

  @Test
  void readsEachKindOfValue() {
    PipelineConfig orders =
        orders(
            "enqueue = a.Q#put(a.Order, long), a.Q#putAll,",
            "timestamp-unit = US",
            "max-buffered = 1_000",
            "rollout = 12.5 %",
            "carry = a.Tenants#CURRENT",
            "kafka-topics = a, b.c",
            "retry = TRUE");

    assertThat(orders.get(PipelineKeys.ENQUEUE))
        .map(MethodRef::toString)
        .containsExactly("a.Q#put(a.Order, long)", "a.Q#putAll");
    assertThat(orders.get(PipelineKeys.TIMESTAMP_UNIT)).contains(MICROSECONDS);
    assertThat(orders.get(PipelineKeys.MAX_BUFFERED)).isEqualTo(1000);
    assertThat(orders.get(PipelineKeys.ROLLOUT)).isEqualTo(0.125);
    assertThat(orders.get(PipelineKeys.CARRY))
        .containsExactly(new MemberRef("a.Tenants", "CURRENT"));
    assertThat(orders.get(PipelineKeys.KAFKA_TOPICS)).containsExactly("a", "b.c");
    assertThat(orders.get(PipelineKeys.RETRY)).isTrue();
    assertThat(orders.getDurability()).isEqualTo(Durability.FSYNC);
  }

  @Test
  void warnsOnceAboutKeysThatNeedDeferredDelivery() {
    String text = PLAIN + "pipeline.orders.retry = true\npipeline.orders.id = orderId\n";

    assertThat(Config.parse(text).getWarnings())
        .singleElement()
        .asString()
        .contains(
            "pipeline.orders.id, pipeline.orders.retry",
            "add pipeline.orders.delivery = deferred, which declares");
    assertThat(Config.parse(text + "pipeline.orders.delivery = deferred\ndir = data").getWarnings())
        .isEmpty();
    assertThat(Config.parse(PLAIN).getWarnings()).isEmpty();
  }

  @Test
  void deferredDeliveryWithoutJournalNeedsNoDirectory() {
    assertThat(orders("delivery = deferred", "durability = none").isDeferred()).isTrue();
  }

  @Test
  void readsTablesAndRejectsOneInTwoPipelines() {
    String text =
        "pipeline.a.table = orders, sales.\"Order Lines\"\npipeline.a.timestamp = created_at\n";

    assertThat(Config.parse(text).getPipelines().getFirst().get(PipelineKeys.TABLE))
        .containsExactly("orders", "sales.\"Order Lines\"");
    assertThatThrownBy(
            () -> Config.parse(text + "pipeline.b.table = ORDERS\npipeline.b.timestamp = at"))
        .hasMessageContaining("pipeline a already has the table ORDERS");
  }

  @ParameterizedTest
  @CsvSource({
    "300ms,PT0.3S",
    "1.5 s,PT1.5S",
    "250US,PT0.00025S",
    "2min,PT2M",
    "1h,PT1H",
    "0s,PT0S"
  })
  void readsDurations(String text, Duration expected) {
    assertThat(orders("window = " + text).get(PipelineKeys.WINDOW)).contains(expected);
  }

  @Test
  void readsEachKindOfResult() {
    assertThat(List.of("void", "Count", "OK", "a.R#DONE", "a.R#done()"))
        .map(text -> orders("result = " + text).get(PipelineKeys.RESULT).orElseThrow())
        .containsExactly(
            new ResultSpec.Nothing(),
            new ResultSpec.Count(),
            new ResultSpec.Literal("OK"),
            new ResultSpec.Constant(new MemberRef("a.R", "DONE")),
            new ResultSpec.Factory(new MemberRef("a.R", "done")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mdoe = order                                  | did you mean mode?
          log_level = info                              | did you mean log-level?
          window = 1s                                   | did you mean pipeline.NAME.window?
          colour = red                                  | use one of mode, dir
          pipeline.orders.windwo = 1s                   | did you mean pipeline.orders.window?
          pipeline.orders.maxwindow = 1s                | did you mean pipeline.orders.max-window?
          pipelines.orders.window = 1s                  | did you mean pipeline.NAME.window?
          pipeline.orders.dir = data                    | did you mean dir?
          pipeline.order.window = 1s                    | did you mean pipeline orders?
          pipeline.a/b.writer = a.B#c                   | name the pipeline
          pipeline....writer = a.B#c                    | name the pipeline
          mode = on                                     | one of off, observe, sort, order
          metrics.port = 65536                          | from 0 to 65535
          pipeline.orders.window = 300                  | with its unit
          pipeline.orders.window = -1s                  | with its unit
          pipeline.orders.window = 1,5s                 | such as 300ms or 1.5s
          pipeline.orders.window = 999d                 | at most 365d
          pipeline.orders.max-window = 0s               | above zero
          pipeline.orders.max-buffered = 100.000        | in digits alone
          pipeline.orders.max-batch = 0                 | from 1 to
          pipeline.orders.rollout = 0.5                 | with the percent sign
          pipeline.orders.rollout = 101%                | 0% to 100%
          pipeline.orders.retry = yes                   | one of true, false
          pipeline.orders.timestamp-unit = minutes      | s, ms, us, ns, or auto
          pipeline.orders.timestamp-format = yyyy-bb    | DateTimeFormatter pattern
          pipeline.orders.id = getId()                  | joined by dots
          pipeline.orders.id = a..b                     | joined by dots
          pipeline.orders.enqueue = com.acme.Queue.put  | write type#name
          pipeline.orders.enqueue = a.Q#put(List        | write type#name
          pipeline.orders.carry = TENANT                | write type#NAME
          pipeline.orders.ignore-context = a.B#C         | write class names
          pipeline.orders.result = a.R#                 | type#CONSTANT
          pipeline.orders.delivery = deferred           | also set dir
          pipeline.orders.table = orders                | not both
          pipeline.other.table = orders                 | also set pipeline.other.timestamp
          pipeline.other.table = a;b                    | write table names
          pipeline.orders.lanes = 4                     | also set pipeline.orders.key
          pipeline.orders.durability = kafka            | also set pipeline.orders.kafka-topics
          pipeline.orders.timestamp = other             | line 2 gives this key another value
          pipeline.other.writer = a.B#c                 | also set pipeline.other.timestamp
          pipeline.orders.drain-on = com.acme.OrderDao#insertAll | includes the writer itself
          """)
  void reportsErrorWithOriginSettingAndRemedy(String line, String remedy) {
    assertThatThrownBy(() -> Config.parse(PLAIN + line))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("line 3", line, remedy)
        .hasMessageNotContaining("\n");
  }

  @Test
  void twoPipelinesShareAMethodNameOnlyAsDifferentOverloads() {
    String other =
        PLAIN + "pipeline.b.timestamp = t\npipeline.b.writer = com.acme.OrderDao#insertAll";

    assertThatThrownBy(() -> Config.parse(other))
        .hasMessageContaining("orders has this writer too");
    assertThatThrownBy(() -> Config.parse(other + "(List)"))
        .hasMessageContaining("orders has this writer too");
    assertThat(Config.parse(other + "(Set)").getPipelines())
        .map(PipelineConfig::getName)
        .containsExactly("orders", "b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sequence.pasword = hunter2",
        "pipeline.orders.password = hunter2",
        "sequence.jdbc-url = postgres://me:hunter2@db",
        "db = jdbc:h2:mem;PASSWORD=hunter2",
        "api-key = hunter2",
        "sequence.password = a\nsequence.password = hunter2"
      })
  void anErrorNeverShowsWhatMayBeAPassword(String line) {
    assertThatThrownBy(() -> Config.parse(PLAIN + line))
        .hasMessageContaining("(hidden)")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void globalOffOverridesPipelineMode() {
    assertThat(
            Config.parse(PLAIN + "mode = order\npipeline.orders.mode = sort")
                .getPipelines()
                .get(0)
                .getMode())
        .isEqualTo(Mode.SORT);
    assertThat(
            Config.parse(PLAIN + "mode = off\npipeline.orders.mode = order")
                .getPipelines()
                .get(0)
                .getMode())
        .isEqualTo(Mode.OFF);
  }

  @Test
  void appliesOffDespiteOtherError() {
    assertThat(mistake("oops = 1\nmode = OFF").switchesOff()).isTrue();
    assertThat(mistake("mode = order\nmode = off").switchesOff()).isTrue();
    assertThat(mistake("oops = 1\nmode = order").switchesOff("orders")).isFalse();
    ConfigException one = mistake("oops = 1\npipeline.orders.mode = off");
    assertThat(List.of(one.switchesOff(), one.switchesOff("orders"), one.switchesOff("other")))
        .containsExactly(false, true, false);
  }

  @Test
  void onlyModeAndRolloutLeaveAPipelineTheSame() {
    assertThat(orders("mode = order", "rollout = 5%").equalsIgnoringMode(orders())).isTrue();
    assertThat(orders("window = 1s").equalsIgnoringMode(orders("window = 1000ms"))).isTrue();
    assertThat(orders("window = 1s").equalsIgnoringMode(orders())).isFalse();
  }

  @Test
  void anInstanceOutsideTheRolloutObserves() {
    assertThat(orders("mode = order", "rollout = 0%").getMode()).isEqualTo(Mode.OBSERVE);
    assertThat(orders("mode = order", "rollout = 100%").getMode()).isEqualTo(Mode.ORDER);
    assertThat(orders("mode = off", "rollout = 0%").getMode()).isEqualTo(Mode.OFF);
  }

  @Test
  void aRolloutSpreadsEvenlyOverSimilarHostNames() {
    int[] tenths = new int[10];
    for (int i = 0; i < 10_000; i++) {
      tenths[(int) (Rollout.computePosition("web-" + i, Path.of("/data")) * 10)]++;
    }
    for (int count : tenths) {
      assertThat(count).isBetween(900, 1100);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a.B#m                                       | true
          a.B#m(java.util.Map, a.Outer$Row[])         | true
          a.B#m( Map<String, List<Long>>, Row... )    | true
          a.B#m(Map, a.Outer.Row[])                   | true
          a.B#m(Map, Row)                             | false
          a.B#m(HashMap, Row[])                       | false
          a.B#m(ap, Row[])                            | false
          a.B#m()                                     | false
          a.B#n                                       | false
          """)
  void aMethodMatchesAsItsSourceWouldSpellIt(String text, boolean matches) {
    assertThat(MethodRef.parse(text).matches("m", List.of("java.util.Map", "a.Outer$Row[]")))
        .isEqualTo(matches);
  }

  @Test
  void damagedTextIsReadOrRefusedAndNeverCrashes() {
    String text =
        PLAIN
            + "mode = order\npipeline.orders.window = 1s\npipeline.orders.enqueue = a.B#c(d<e>), \\\n a.B#f\ndir = x\n";
    String noise = "\\#=:.,()<>\"% \n\0\u00e9u9";
    int refused = 0;
    for (int seed = 0; seed < 3_000; seed++) {
      Random random = new Random(seed);
      StringBuilder damaged = new StringBuilder(text);
      for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(damaged.length());
        damaged.replace(
            at,
            at + random.nextInt(3),
            String.valueOf(noise.charAt(random.nextInt(noise.length()))));
      }
      try {
        Config.parse(damaged.toString());
      } catch (ConfigException e) {
        assertThat(e.getMessage()).as("seed %d", seed).doesNotContain("\n", "\0");
        refused++;
      }
    }
    assertThat(refused).isBetween(1_000, 2_999);
  }

  private static PipelineConfig orders(String... settings) {
    StringBuilder text = new StringBuilder(PLAIN);
    for (String setting : settings) {
      text.append("pipeline.orders.").append(setting).append('\n');
    }
    return Config.parse(text.toString()).findPipeline("Orders").orElseThrow();
  }

  private static ConfigException mistake(String lines) {
    return catchThrowableOfType(ConfigException.class, () -> Config.parse(PLAIN + lines));
  }
}
