package io.inorder.it.compatibility;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.config.Config;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.TestConfigs;
import io.inorder.it.support.WriterCall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The set-ups of docs/deployment.md. */
class DeploymentIT {
  @TempDir Path directory;

  @Test
  void liveReloadFollowsTheSymlinkSwapOfAConfigMap() throws IOException {
    Path volume = Files.createDirectory(directory.resolve("config"));
    Path oldFile = publishRevision(volume, "..revision1", "observe");
    Path link =
        Files.createSymbolicLink(
            volume.resolve("agent.properties"), Path.of("..data/agent.properties"));
    JvmBuilder jvm =
        ScriptedAppDriver.createJvm(directory)
            .env(
                "JAVA_TOOL_OPTIONS",
                "\"-javaagent:" + ProjectPaths.getAgentJar() + "=" + link + "\"");

    try (RunningJvm app = jvm.start()) {
      WriterCall.awaitWrite(app.send("[b@2, a@1]"), "a");
      publishRevision(volume, "..revision2", "sort");
      Files.delete(oldFile);
      Files.delete(oldFile.getParent());
      app.awaitLine("mode is sort");
      app.send("[d@4, c@3]").closeInput();

      assertThat(WriterCall.getWrittenNames(app.awaitSuccess()))
          .containsExactly("b", "a", "c", "d");
      assertThat(app.findLines("ERROR")).isEmpty();
    }
  }

  @Test
  void theDocumentedConfigMapIsValid() {
    String properties =
        Pattern.compile("agent\\.properties: \\|\n((?: {4}.*\n)+)")
            .matcher(ProjectPaths.readText("docs/deployment.md"))
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);

    assertThat(Config.parse(properties).getPipelines()).hasSize(1);
  }

  @Test
  void anAotCacheTrainedWithTheInstrumentModuleIsUsedWithTheAgent() {
    // The JVM caches classes from jars only.
    Path jar = directory.resolve("app.jar");
    String classes = JvmBuilder.getCodeSource(ScriptedApp.class).toString();
    assertThat(
            ToolProvider.findFirst("jar")
                .orElseThrow()
                .run(
                    System.out,
                    System.err,
                    "cfe",
                    jar.toString(),
                    ScriptedApp.class.getName(),
                    "-C",
                    classes,
                    "io/inorder/it/support"))
        .isZero();
    JvmBuilder.jar(directory, jar)
        .options("--add-modules", "java.instrument", "-XX:AOTCacheOutput=app.aot")
        .args(OrderingSmokeCheck.CALLS)
        .run()
        .awaitSuccess();

    // With AOTMode=on, the JVM exits if it cannot use the cache.
    RunningJvm app =
        JvmBuilder.jar(directory, jar)
            .options("-XX:AOTCache=app.aot", "-XX:AOTMode=on")
            .agent(OrderingSmokeCheck.CONFIG)
            .args(OrderingSmokeCheck.CALLS)
            .run();

    OrderingSmokeCheck.assertOrdered(app);
    OrderingSmokeCheck.assertNoWarnings(app);
  }

  /** Writes a new directory and renames a link to it over {@code ..data}, as the kubelet does. */
  private static Path publishRevision(Path volume, String revision, String mode)
      throws IOException {
    Path file = Files.createDirectory(volume.resolve(revision)).resolve("agent.properties");
    Files.writeString(
        file,
        "mode = "
            + mode
            + "\n"
            + TestConfigs.createPipeline("events", ScriptedApp.Store.class, "write"));
    Path link = Files.createSymbolicLink(volume.resolve("..data_tmp"), Path.of(revision));
    Files.move(link, volume.resolve("..data"), ATOMIC_MOVE);
    return file;
  }
}
