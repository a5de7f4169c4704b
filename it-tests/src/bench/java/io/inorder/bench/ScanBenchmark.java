package io.inorder.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import io.inorder.tools.scan.ApplicationClasses;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.commons.ClassRemapper;
import net.bytebuddy.jar.asm.commons.Remapper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Times {@code scan} and {@code check}, JVM start included, on the Spring Boot application's fat
 * jar and on one with nine renamed copies of each of its libraries as well.
 */
class ScanBenchmark {
  private static final int SCALE_FACTOR = 10;
  private static final int ROUNDS = 3;
  private static final String CONFIG = ProjectPaths.readRecipe("spring-mybatis");

  @TempDir Path directory;

  private record Task(String title, String command, List<String> options) {}

  @Test
  void measureAtBaseAndTenfoldSize() throws Exception {
    Path baseJar = ProjectPaths.getSpringAppJar();
    Path large = createScaledJar(baseJar);
    Task scanAllPackages =
        new Task(
            "`scan`, libraries included",
            "scan",
            List.of("--package=com,org,io,ch,jakarta,tools,net,copy"));
    MarkdownTable table =
        new MarkdownTable(
            "scan and check on a fat jar, in a 512 MB heap",
            "Command",
            describeSize(baseJar),
            describeSize(large),
            "Ratio");
    for (Task task :
        List.of(
            new Task("`scan`", "scan", List.of()),
            new Task("`check`, reading every class", "check", List.of()),
            scanAllPackages)) {
      var benchmark =
          new InterleavedBenchmark<Double>()
              .add("base", () -> measureSeconds(task, baseJar))
              .add("large", () -> measureSeconds(task, large))
              .run(ROUNDS);
      table.addRow(
          task.title,
          benchmark.getSamples("base", s -> s).format(1) + " s",
          benchmark.getSamples("large", s -> s).format(1) + " s",
          benchmark.getRatio("large", "base", s -> s).formatWithRange(1));
    }
    table.print();
  }

  private static String describeSize(Path jar) throws IOException {
    try (ApplicationClasses application = ApplicationClasses.open(List.of(jar), _ -> {})) {
      return "%d MB, %,d classes"
          .formatted(Files.size(jar) / 1_000_000, application.getClassNames().size());
    }
  }

  private double measureSeconds(Task task, Path jar) {
    long startNanos = System.nanoTime();
    assertThat(runTask(task, jar)).contains("#insertAll");
    return (System.nanoTime() - startNanos) / 1e9;
  }

  private String runTask(Task task, Path jar) {
    JvmBuilder jvm =
        JvmBuilder.cli(directory, task.command).fullSpeed().heap("512m").config(CONFIG);
    if (task.command.equals("check")) {
      jvm.args(JvmBuilder.CONFIG_FILE);
    }
    try (RunningJvm run =
        jvm.args(jar.toString()).args(task.options.toArray(String[]::new)).start()) {
      return run.withTimeout(Duration.ofMinutes(10)).awaitSuccess().getStdout();
    }
  }

  private Path createScaledJar(Path fatJar) throws IOException {
    Path large = directory.resolve("large.jar");
    try (ZipFile in = new ZipFile(fatJar.toFile());
        ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(large))) {
      // Spring Boot stores nested jars uncompressed.
      out.setLevel(0);
      for (ZipEntry entry : Collections.list(in.entries())) {
        out.putNextEntry(new ZipEntry(entry.getName()));
        in.getInputStream(entry).transferTo(out);
        for (int copy = 1; copy < SCALE_FACTOR && entry.getName().endsWith(".jar"); copy++) {
          out.putNextEntry(new ZipEntry(entry.getName().replace(".jar", "-" + copy + ".jar")));
          out.write(relocateClasses(in.getInputStream(entry), "copy/n" + copy + "/"));
        }
      }
    }
    return large;
  }

  private static byte[] relocateClasses(InputStream library, String prefix) throws IOException {
    Remapper remapper =
        new Remapper(Opcodes.ASM9) {
          @Override
          public String map(String name) {
            return name.startsWith("java") ? name : prefix + name;
          }
        };
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipInputStream in = new ZipInputStream(library);
        ZipOutputStream out = new ZipOutputStream(bytes)) {
      for (ZipEntry entry; (entry = in.getNextEntry()) != null; ) {
        if (entry.getName().endsWith(".class") && !entry.getName().startsWith("META-INF/")) {
          ClassWriter writer = new ClassWriter(0);
          new ClassReader(in.readAllBytes()).accept(new ClassRemapper(writer, remapper), 0);
          out.putNextEntry(new ZipEntry(prefix + entry.getName()));
          out.write(writer.toByteArray());
        }
      }
    }
    return bytes.toByteArray();
  }
}
