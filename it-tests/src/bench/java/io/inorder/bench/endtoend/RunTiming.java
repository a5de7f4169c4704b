package io.inorder.bench.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import io.inorder.sample.Reading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Wall-clock time and process CPU time per row of one {@link PathApp} run. */
record RunTiming(double wallNanos, double cpuNanos) {
  static JvmBuilder createJvm(Path parent) throws IOException {
    return JvmBuilder.main(Files.createTempDirectory(parent, "run"), PathApp.class)
        .librariesOf(Reading.class)
        .options("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch")
        .fullSpeed();
  }

  /**
   * Returns the application under deferred delivery, with {@code settings} as pipeline overrides.
   */
  static JvmBuilder createJvmWithAgent(Path parent, String writer, String... settings)
      throws IOException {
    JvmBuilder app =
        createJvm(parent)
            .property("writer", writer)
            .agent(
                """
                mode = order
                dir = inorder-data
                pipeline.rows.delivery = deferred
                pipeline.rows.enqueue = %s#enqueue
                pipeline.rows.writer = %s#%s
                pipeline.rows.timestamp = micros
                """
                    .formatted(PathApp.class.getName(), Store.class.getName(), writer));
    for (String setting : settings) {
      app.options("-Dinorder.pipeline.rows." + setting);
    }
    return app;
  }

  /**
   * Runs {@code app}, and asserts that no row is lost and that order matches {@code expectOrdered}.
   */
  static RunTiming of(JvmBuilder app, boolean expectOrdered) {
    RunningJvm run = app.run().awaitSuccess();
    String[] fields = run.awaitLine("timing ").split(" ", -1);
    assertThat(fields[3]).as("rows missing after:%n%s", run.getOutput()).isEqualTo("0");
    assertThat(fields[4].equals("0"))
        .as("in order after:%n%s", run.getOutput())
        .isEqualTo(expectOrdered);
    return new RunTiming(Double.parseDouble(fields[1]), Double.parseDouble(fields[2]));
  }
}
