package io.inorder.tools.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.config.Config;
import io.inorder.tools.scan.CheckResult.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The proposals of {@code scan} and the verdicts of {@code check} for complete applications. */
class ApplicationScannerTest {
  @TempDir Path directory;

  @Test
  void proposesTheBatchedTableOfAnInlineLoop() throws IOException {
    assertThat(
            proposeSettings(
                """
                static void main() throws SQLException { insertOrders(); register(); }
                static void insertOrders() throws SQLException {
                  connection.prepareStatement("INSERT INTO shop.order_lines (id, created_at) VALUES (?, ?)").executeBatch();
                }
                static void register() throws SQLException {
                  connection.prepareStatement("INSERT INTO users (created_at) VALUES (?)").executeUpdate();
                }
                """))
        .containsExactly(
            "pipeline.order-lines.table = shop.order_lines",
            "pipeline.order-lines.timestamp = created_at");
  }

  @Test
  void takesColumnsAndTypesFromTheSchema() throws IOException {
    assertThat(
            proposeSettings(
                "static void main() throws SQLException { connection.prepareStatement(\"insert into orders values (?, ?, now())\"); }",
                Map.of(
                    "schema.sql",
                    "CREATE TABLE orders (price NUMERIC(9, 2), placed TIMESTAMP, created_at TIMESTAMP, PRIMARY KEY (price));")))
        .containsExactly("pipeline.orders.table = orders", "pipeline.orders.timestamp = placed");
  }

  @Test
  void proposesNothingRatherThanALibraryOrAnUnusableTable() throws IOException {
    assertThat(
            proposeSettings(
                """
                static String suffix;
                static class Reactive {
                  static void run(io.r2dbc.spi.Connection client) { client.createStatement("INSERT INTO reactive (created_at) VALUES ($1)"); }
                }
                static void main() throws SQLException {
                  new org.framework.JobDao().saveJobs(connection, List.of());
                  Reactive.run(null);
                  sendReminders(List.of());
                  connection.prepareStatement("INSERT INTO shard_" + suffix + " (created_at) VALUES (?)");
                  connection.prepareStatement("INSERT INTO archive (created_at) SELECT created_at FROM orders");
                  connection.prepareStatement("INSERT INTO sessions (id, expires_at, updated_at) VALUES (?, ?, ?)");
                }
                static void sendReminders(List<Order> orders) {}
                static void unused() throws SQLException { connection.prepareStatement("INSERT INTO old (created_at) VALUES (?)"); }
                """,
                Map.of("data.sql", "INSERT INTO seed (created_at) VALUES (?);")))
        .isEmpty();
  }

  @Test
  void findsTheTablesOfMapperAnnotationsAndFiles() throws IOException {
    String mapper =
        """
        <mapper namespace="com.acme.App$Events">
          <sql id="columns">id, <if test="at > 0">event_time,</if></sql>
          <insert id="addEvent">
            insert into `events` <trim prefix="(" suffix=")" suffixOverrides=","><include refid="columns"/></trim>
            <trim prefix="values (" suffix=")">#{id,jdbcType=BIGINT}, #{at,jdbcType=TIMESTAMP},</trim>
          </insert>
          <insert id="addUnused">insert into unused (created_at) values (#{at})</insert>
          <!-- <insert id="addEvent">insert into commented (created_at) values (#{at})</insert> -->
        </mapper>
        """;

    assertThat(
            proposeSettings(
                """
                interface Events {
                  void addEvent(long id);
                  void addUnused(long id);
                  @org.apache.ibatis.annotations.Insert({"INSERT INTO clicks (ts)", "VALUES (#{ts})"}) void addClick(long ts);
                }
                static Events events;
                static void main() { events.addEvent(1); events.addClick(1); }
                """,
                Map.of("mapper/Events.xml", mapper)))
        .containsExactly(
            "pipeline.clicks.table = clicks", "pipeline.clicks.timestamp = ts",
            "pipeline.events.table = events", "pipeline.events.timestamp = event_time");
  }

  @Test
  void findsTheTablesOfInstantiatedEntities() throws IOException {
    assertThat(
            proposeSettings(
                """
                static class Base {
                  @jakarta.persistence.Column(insertable = false) Instant createdAt;
                  @jakarta.persistence.Column(name = "paid_on") Instant paidAt;
                }
                @jakarta.persistence.Entity @jakarta.persistence.Table(name = "payments", schema = "sales")
                static class Payment extends Base {}
                @jakarta.persistence.Entity static class Refund extends Payment {}
                @jakarta.persistence.Entity static class ReadOnly { Instant createdAt; }
                @com.baomidou.mybatisplus.annotation.TableName("t_reading") static class Reading { LocalDateTime createTime; }
                static void main() { new Payment(); new Refund(); new Reading(); }
                """))
        .containsExactly(
            "pipeline.payments.table = sales.payments", "pipeline.payments.timestamp = paid_on",
            "pipeline.t-reading.table = t_reading", "pipeline.t-reading.timestamp = create_time");
  }

  @Test
  void readsASchemaWithAnUpperCaseNameCarriageReturnsAndNoBreakSpaces() throws IOException {
    String schema = "-- Tables\rCREATE\u00A0TABLE payments (id BIGINT,\u00A0booked TIMESTAMP)";

    assertThat(
            proposeSettings(
                "static void main() { IO.println(\"insert into payments values (?, ?)\"); }",
                Map.of("SCHEMA.SQL", schema)))
        .containsExactly(
            "pipeline.payments.table = payments", "pipeline.payments.timestamp = booked");
  }

  @Test
  void proposesTheMethodOfALog4jAppender() throws IOException {
    String log4j =
        "<JDBC name='db' tableName='logs'><Column name='level' pattern='%p'/><Column name='logged' isEventTimestamp='true'/></JDBC>";

    assertThat(proposeSettings("static void main() {}", Map.of("log4j2.xml", log4j)))
        .containsExactly(
            "pipeline.log-events.writer = " + Log4jAppender.WRITER,
            "pipeline.log-events.timestamp = timeMillis");
  }

  @Test
  void findsTheTimeKeyOfARecordThatIsAMap() throws IOException {
    assertThat(
            proposeSettings(
                """
                static class Document extends java.util.HashMap<String, Object> {}
                interface Store { void insertMany(Object rows); }
                static class Dao {
                  Store store;
                  Document convert(long now) { var row = new Document(); row.put("expiresAt", now); row.put("createdAt", now); return row; }
                  void insertAll(java.util.List<Document> rows) { store.insertMany(rows); }
                }
                static void main() { new Dao().insertAll(java.util.List.of(new Dao().convert(1))); }
                """))
        .contains("pipeline.documents.timestamp = createdAt");
  }

  @Test
  void proposesASingleRowDaoBeforeItsCaller() throws IOException {
    assertThat(
            proposeSettings(
                """
                static class Dao { org.framework.Client client; void save(Order order) { client.send(order); } }
                static class Api { @org.framework.Listener void save(Order order) { new Dao().save(order); } }
                """))
        .containsExactly(
            "pipeline.orders.writer = com.acme.App$Dao#save",
            "pipeline.orders.timestamp = createdAt");
  }

  @Test
  void proposesTheInheritedGenericWriterThatIsCalled() throws IOException {
    assertThat(
            proposeSettings(
                """
                static class OrderDao extends org.framework.AbstractDao<Order> {}
                static void main() throws SQLException { new OrderDao().upsertAll(List.of()); }
                """))
        .containsExactly(
            "pipeline.orders.writer = com.acme.App$OrderDao#upsertAll",
            "pipeline.orders.timestamp = createdAt");
  }

  @Test
  void checkFailsOnlyForWritersThatNothingCalls() throws IOException {
    String members =
        """
        interface Store<T> { void store(T order); }
        static class OrderStore implements Store<Order> { public void store(Order order) {} }
        static class Callback implements java.util.function.Consumer<Order> { public void accept(Order order) {} }
        static Store<Order> store;
        static void main() { store.store(null); List.<Order>of().forEach(App::referenced); }
        static void referenced(Order order) {}
        @org.framework.Listener static void annotated(Order order) {}
        static void configured(Order order) {}
        static void unused(Order order) { indirectlyUnused(order); }
        static void indirectlyUnused(Order order) {}
        """;
    try (ApplicationClasses application =
        TestApplication.compile(
            directory, members, Map.of("beans.xml", "<task method='configured'/>"))) {
      assertThat(
              List.of(
                  "$OrderStore#store",
                  "$Store#store",
                  "$Callback#accept",
                  "#referenced",
                  "#annotated",
                  "#configured"))
          .allSatisfy(method ->
              assertThat(checkWriter(application, "com.acme.App" + method)).isEqualTo(Verdict.OK));
      assertThat(
              List.of(
                  "com.acme.App#unused",
                  "com.acme.App#indirectlyUnused",
                  "org.framework.JobDao#saveJobs"))
          .allSatisfy(method ->
              assertThat(checkWriter(application, method)).isEqualTo(Verdict.UNREACHABLE));
    }
  }

  @Test
  void aLibraryWriterThatAResourceNamesIsReachable() throws IOException {
    try (ApplicationClasses application =
        TestApplication.compile(
            directory, "", Map.of("beans.xml", "<bean class='org.framework.JobDao'/>"))) {
      assertThat(checkWriter(application, "org.framework.JobDao#saveJobs")).isEqualTo(Verdict.OK);
    }
  }

  @Test
  void checksATablePipelineAndItsEnqueueAgainstTheClasses() throws IOException {
    String members =
        "static void submit(Order order) {} static void main() throws SQLException { connection.prepareStatement(\"INSERT INTO orders (id, created_at) VALUES (?, ?)\"); }";
    Config config =
        Config.parse(
            "pipeline.p.table = ORDERS, order\npipeline.p.timestamp = created_at\npipeline.p.enqueue = com.acme.App#submit");
    try (ApplicationClasses application = TestApplication.compile(directory, members, Map.of())) {
      List<CheckResult> results = TableChecker.checkClasses(application, config);

      assertThat(results)
          .map(CheckResult::verdict)
          .containsExactly(Verdict.OK, Verdict.OK, Verdict.UNKNOWN);
      assertThat(results.getLast().message()).contains("did you mean orders?");
      assertThat(ConfigChecker.check(application, config))
          .map(CheckResult::verdict)
          .containsExactly(Verdict.OK);
    }
  }

  private static Verdict checkWriter(ApplicationClasses application, String writer) {
    Config config =
        Config.parse("pipeline.p.writer = " + writer + "\npipeline.p.timestamp = createdAt");
    return ConfigChecker.check(application, config).getFirst().verdict();
  }

  private List<String> proposeSettings(String members) throws IOException {
    return proposeSettings(members, Map.of());
  }

  private List<String> proposeSettings(String members, Map<String, String> resources)
      throws IOException {
    try (ApplicationClasses application = TestApplication.compile(directory, members, resources)) {
      return ApplicationScanner.scan(application, List.of()).getProposals().stream()
          .flatMap(candidate -> candidate.toSettings().stream())
          .toList();
    }
  }
}
