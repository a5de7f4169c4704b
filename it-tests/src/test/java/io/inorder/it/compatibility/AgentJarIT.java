package io.inorder.it.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScriptedApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contents of the packaged jar, and its use outside the checkout. */
class AgentJarIT {
  @TempDir Path directory;

  @Test
  void exposesOnlyTheEntryPointAndIncludesTheLicences() throws IOException {
    try (JarFile jar = new JarFile(ProjectPaths.getAgentJar().toFile())) {
      List<String> files =
          jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();

      assertThat(files)
          .filteredOn(name -> !name.matches("(inorder-private|META-INF/licenses)/.*"))
          .allMatch(name ->
              name.matches("META-INF/MANIFEST.MF|io/inorder/boot/(AgentMain|AgentClassLoader).*"));
      assertThat(files)
          .noneMatch(
              name -> name.matches("inorder-private/org/(apache/kafka|jspecify|mockito|h2)/.*"));
      assertThat(files)
          .filteredOn(name -> name.matches("META-INF/licenses/.*/LICENSE(.txt)?"))
          .extracting(name -> name.split("/", -1)[2])
          .contains(
              "byte-buddy",
              "fory-core",
              "slf4j-api",
              "slf4j-simple",
              "HdrHistogram",
              "jackson-core",
              "fastcsv",
              "prometheus-metrics-model");
      assertThat(jar.getManifest().getMainAttributes().getValue("Boot-Class-Path")).isNull();
    }
  }

  @Test
  void runsFromAPathWithSpecialCharactersWithTheDefaultConfigFile() throws IOException {
    Path copy = Files.createDirectory(directory.resolve("my agents 100%!")).resolve("renamed.jar");
    Files.copy(ProjectPaths.getAgentJar(), copy);

    RunningJvm app =
        JvmBuilder.main(directory, ScriptedApp.class)
            .config(OrderingSmokeCheck.CONFIG)
            .options("-javaagent:" + copy)
            .args(OrderingSmokeCheck.CALLS)
            .run();

    OrderingSmokeCheck.assertOrdered(app);
    OrderingSmokeCheck.assertNoWarnings(app);
    assertThat(JvmBuilder.jar(directory, copy).args("--help").run().awaitSuccess().getStdout())
        .contains("attach");
  }

  @Test
  void theScriptIsOutOfOrderWithoutTheAgent() {
    OrderingSmokeCheck.assertOriginalOrder(
        JvmBuilder.main(directory, ScriptedApp.class).args(OrderingSmokeCheck.CALLS).run());
  }
}
