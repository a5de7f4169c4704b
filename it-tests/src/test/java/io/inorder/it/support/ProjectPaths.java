package io.inorder.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Paths of the checkout's files and built jars. A missing file fails the test. */
public final class ProjectPaths {
  private static final Path ROOT =
      Path.of(System.getProperty("inorder.test.root", "..")).toAbsolutePath().normalize();

  private ProjectPaths() {}

  /** Resolves {@code path} against the root of the checkout. */
  public static Path resolveFile(String path) {
    Path file = ROOT.resolve(path);
    assertThat(file).as("built by mvn -DskipTests package").exists();
    return file;
  }

  public static String readText(String path) {
    try {
      return Files.readString(resolveFile(path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads a configuration that docs/recipes.md quotes; {@code name} has no extension. */
  public static String readRecipe(String name) {
    return readText("it-tests/src/test/resources/recipes/" + name + ".properties");
  }

  public static Path getAgentJar() {
    return resolveFile("agent/target/inorder-agent.jar");
  }

  public static Path getSampleTargetJar() {
    return resolveFile("sample-target/target/sample-target.jar");
  }

  public static Path getSpringAppJar() {
    return resolveFile("it-tests/spring-app/target/spring-app.jar");
  }

  /** Resolves a recorded stream. Tests that call this have the tag {@code shared-data}. */
  public static Path resolveSharedData(String name) {
    Path file = Path.of(System.getProperty("inorder.test.data"), name).toAbsolutePath().normalize();
    assertThat(file).as("file in the directory set by -Dinorder.test.data").exists();
    return file;
  }
}
