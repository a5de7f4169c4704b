package io.inorder.it.ordering;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.TestConfigs;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Methods named by an interface or a superclass. Records b and c have equal timestamps, and c is
 * written first.
 */
class HierarchyIT {
  private static final String APP = HierarchyApp.class.getName() + "$";

  private static RunningJvm baseline;
  private static RunningJvm ordered;

  @BeforeAll
  static void runApplications(@TempDir Path directory) {
    String config =
        "mode = order\n"
            + createPipelineConfig("interface", "Sink#accept")
            + ("pipeline.interface.enqueue = " + APP + "Inbox#offer\n")
            + createPipelineConfig("default", "DefaultSink#accept")
            + createPipelineConfig("superclass", "Dao#save")
            + createPipelineConfig("subclass", "Child#store")
            + createPipelineConfig("proxy", "Mapper#insert");
    baseline = JvmBuilder.main(directory, HierarchyApp.class).run().awaitSuccess();
    ordered =
        JvmBuilder.main(directory, HierarchyApp.class)
            .agent(TestConfigs.deferAll(config))
            .run()
            .awaitSuccess();
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "overriding", "overridden", "inherited", "proxy"})
  void keepsTiesInArrivalOrderWithoutEnqueue(String writer) {
    assertThat(getWrittenNames(baseline, writer)).isEqualTo("adcb");
    assertThat(getWrittenNames(ordered, writer)).as(ordered.getStderr()).isEqualTo("acbd");
  }

  @Test
  void keepsTiesInEnqueueOrder() {
    assertThat(getWrittenNames(baseline, "interface")).isEqualTo("adcb");
    assertThat(getWrittenNames(ordered, "interface")).as(ordered.getStderr()).isEqualTo("abcd");
  }

  private static String createPipelineConfig(String name, String writer) {
    return """
    pipeline.NAME.writer = WRITER
    pipeline.NAME.timestamp = time
    pipeline.NAME.window = 10m
    pipeline.NAME.max-window = 100ms
    """
        .replace("NAME", name)
        .replace("WRITER", APP + writer);
  }

  private static String getWrittenNames(RunningJvm app, String writer) {
    return app.getStdout()
        .lines()
        .filter(line -> line.startsWith(writer + ": "))
        .map(line -> line.substring(line.length() - 1))
        .collect(joining());
  }
}
