package io.inorder.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.compatibility.Javac;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Measures the agent's startup overhead. Process CPU time is sampled after the agent's background
 * initialization.
 */
class StartupBenchmark {
  private static final String NO_AGENT = "no agent";
  private static final String AGENT = "agent";
  private static final String WITHOUT_WRITES = "start and stop";

  private static final String TABLE_CONFIG =
      """
      mode = order
      pipeline.orders.table = orders
      pipeline.orders.timestamp = created_at
      """;

  /** Exceeds the agent's delay before it starts JMX. */
  private static final Duration BACKGROUND_STARTUP_DELAY = Duration.ofMillis(2_500);

  /** A copy of H2 has about 1,000 classes, including JDBC classes that the agent instruments. */
  private record Size(int pipelines, int copiesOfH2) {}

  private static final List<Size> SIZES =
      List.of(new Size(1, 0), new Size(10, 0), new Size(1, 2), new Size(1, 20));

  private record Cost(double wallSeconds, double cpuSeconds) {}

  @TempDir Path directory;

  @Test
  void springBoot() throws Exception {
    MarkdownTable table = createStartupTable("Spring Boot's start with a table pipeline", "Run");
    for (String name :
        InterleavedBenchmark.selectCases(List.of(WITHOUT_WRITES, "start, first writes and stop"))) {
      String[] arguments =
          name.equals(WITHOUT_WRITES)
              ? new String[] {"--shop.scenario=nothing"}
              : new String[] {"--shop.orders=30", "--shop.orders-per-second=10"};
      compareStartup(table, name, 9, agent -> measureSpringStartup(agent, arguments));
    }
    table.print();
  }

  @Test
  void plainApplication() throws Exception {
    MarkdownTable table =
        createStartupTable("A plain application's start and first writes", "Size");
    for (Size size : SIZES) {
      Path stores = compileStores(size);
      compareStartup(
          table, describeSize(size), 3, agent -> measurePlainStartup(size, stores, agent));
    }
    table.print();
  }

  @Test
  void attach() throws Exception {
    MarkdownTable table = new MarkdownTable("Attach", "Size", "Command, s", "Application's CPU, s");
    for (Size size : SIZES) {
      Path stores = compileStores(size);
      var benchmark =
          new InterleavedBenchmark<Cost>().add(AGENT, () -> measureAttach(size, stores)).run(3);
      table.addRow(
          describeSize(size),
          benchmark.getSamples(AGENT, Cost::wallSeconds).formatWithRange(2),
          benchmark.getSamples(AGENT, Cost::cpuSeconds).formatWithRange(2));
    }
    table.print();
  }

  private interface Launcher {
    Cost run(boolean agent) throws Exception;
  }

  private static MarkdownTable createStartupTable(String title, String firstHeading) {
    return new MarkdownTable(
        title, firstHeading, "CPU, s", "With agent", "Ratio", "Until started, s", "With agent");
  }

  private static void compareStartup(
      MarkdownTable table, String name, int rounds, Launcher launcher) throws Exception {

    var benchmark =
        new InterleavedBenchmark<Cost>()
            .add(NO_AGENT, () -> launcher.run(false))
            .add(AGENT, () -> launcher.run(true))
            .run(rounds);
    table.addRow(
        name,
        benchmark.getSamples(NO_AGENT, Cost::cpuSeconds).format(2),
        benchmark.getSamples(AGENT, Cost::cpuSeconds).format(2),
        benchmark.getRatio(AGENT, NO_AGENT, Cost::cpuSeconds).formatWithRange(2),
        benchmark.getSamples(NO_AGENT, Cost::wallSeconds).format(2),
        benchmark.getSamples(AGENT, Cost::wallSeconds).format(2));
  }

  private Cost measureSpringStartup(boolean agent, String... arguments) throws IOException {
    JvmBuilder jvm =
        JvmBuilder.jar(createRunDirectory(), ProjectPaths.getSpringAppJar())
            .fullSpeed()
            .args(arguments);
    long startNanos = System.nanoTime();
    try (RunningJvm app = (agent ? jvm.agent(TABLE_CONFIG) : jvm).start()) {
      app.awaitLine("started");
      double wallSeconds = getSecondsSince(startNanos);
      app.awaitSuccess();
      assertThat(app.findLines("Pipeline orders: mode is order").isEmpty()).isEqualTo(!agent);
      assertThat(app.findLines("ERROR")).isEmpty();
      return new Cost(wallSeconds, getCpuSeconds(app));
    }
  }

  private Cost measurePlainStartup(Size size, Path stores, boolean agent) throws Exception {
    JvmBuilder jvm = createPlainJvm(size, stores);
    long startNanos = System.nanoTime();
    try (RunningJvm app = (agent ? jvm.agent(createConfig(size)) : jvm).start()) {
      app.awaitLine("started");
      double wallSeconds = getSecondsSince(startNanos);
      writeAndAwaitBackgroundStartup(app, size, agent);
      return new Cost(wallSeconds, getCpuSeconds(app));
    }
  }

  private Cost measureAttach(Size size, Path stores) throws Exception {
    JvmBuilder jvm = createPlainJvm(size, stores).config(createConfig(size));
    try (RunningJvm app = jvm.start()) {
      app.awaitLine("started");
      Thread.sleep(BACKGROUND_STARTUP_DELAY.toMillis());
      double cpuBefore = getCpuSeconds(app);
      long startNanos = System.nanoTime();
      JvmBuilder.cli(jvm.getDirectory(), "attach", Long.toString(app.pid()))
          .fullSpeed()
          .run()
          .awaitSuccess();
      double wallSeconds = getSecondsSince(startNanos);
      writeAndAwaitBackgroundStartup(app, size, true);
      return new Cost(wallSeconds, getCpuSeconds(app) - cpuBefore);
    }
  }

  /** The first write is the probe, and the second is deferred. */
  private static void writeAndAwaitBackgroundStartup(RunningJvm app, Size size, boolean agent)
      throws InterruptedException {
    app.send("", "").awaitLines(2 * size.pipelines(), "wrote on");
    Thread.sleep(BACKGROUND_STARTUP_DELAY.toMillis());
    assertThat(app.findLines("wrote on inorder-")).hasSize(agent ? size.pipelines() : 0);
  }

  private JvmBuilder createPlainJvm(Size size, Path stores) throws IOException {
    return JvmBuilder.main(createRunDirectory(), StartupApp.class)
        .fullSpeed()
        .classPath(stores)
        .property("stores", size.pipelines())
        .property("copies", size.copiesOfH2())
        .property("library", JvmBuilder.getCodeSource(org.h2.Driver.class));
  }

  private Path compileStores(Size size) throws IOException {
    Path classes = createRunDirectory();
    for (int store = 0; store < size.pipelines(); store++) {
      Javac.compile(
          classes.resolve("Store" + store + ".java"),
          """
          public class Store%d implements java.util.function.Consumer<java.util.List<?>> {
            public void accept(java.util.List<?> events) {
              System.out.println("wrote on ".concat(Thread.currentThread().getName()));
            }
          }
          """
              .formatted(store));
    }
    return classes;
  }

  private static String createConfig(Size size) {
    IntFunction<String> pipeline =
        store ->
            """
            pipeline.p%1$d.writer = Store%1$d#accept
            pipeline.p%1$d.delivery = deferred
            pipeline.p%1$d.timestamp = time
            pipeline.p%1$d.window = 100ms
            """
                .formatted(store);
    return IntStream.range(0, size.pipelines())
        .mapToObj(pipeline)
        .collect(joining("", "mode = order\ndir = inorder-data\n", ""));
  }

  private static String describeSize(Size size) {
    return "pipelines: %d, copies of H2: %d".formatted(size.pipelines(), size.copiesOfH2());
  }

  private Path createRunDirectory() throws IOException {
    return Files.createTempDirectory(directory, "run");
  }

  private static double getCpuSeconds(RunningJvm app) {
    return app.getCpuTime().toNanos() / 1e9;
  }

  private static double getSecondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }
}
