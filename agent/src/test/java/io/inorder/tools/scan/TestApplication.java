package io.inorder.tools.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.config.NameSuggester;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Compiles a Spring Boot style jar whose own code is in {@code com.acme}, with stubs of the
 * frameworks' types in a nested library jar.
 */
final class TestApplication {
  private static final String IMPORTS =
      "import java.lang.annotation.*; import java.sql.*; import java.time.*; import java.util.*;";
  private static final String ANNOTATION = "@Retention(RetentionPolicy.RUNTIME) public @interface ";

  private static final Map<String, String> LIBRARY =
      Map.of(
          "jakarta.persistence.Entity", ANNOTATION + "Entity {}",
          "jakarta.persistence.Table",
              ANNOTATION + "Table { String name(); String schema() default \"\"; }",
          "jakarta.persistence.Column",
              ANNOTATION
                  + "Column { String name() default \"\"; boolean insertable() default true; }",
          "com.baomidou.mybatisplus.annotation.TableName",
              ANNOTATION + "TableName { String value(); }",
          "org.apache.ibatis.annotations.Insert", ANNOTATION + "Insert { String[] value(); }",
          "org.framework.Listener", ANNOTATION + "Listener {}",
          "org.framework.Client", "public interface Client { void send(Object message); }",
          "io.r2dbc.spi.Connection",
              "public interface Connection { void createStatement(String sql); }",
          "org.framework.AbstractDao",
              "public abstract class AbstractDao<T> { PreparedStatement statement;"
                  + " public void saveAll(List<T> rows) throws SQLException { statement.executeBatch(); }"
                  + " public void upsertAll(List<T> rows) throws SQLException { statement.executeBatch(); } }",
          "org.framework.JobDao",
              "public class JobDao { public record Job(Instant createdAt) {}"
                  + " public void saveJobs(Connection connection, List<Job> jobs) throws SQLException {"
                  + " connection.prepareStatement(\"INSERT INTO jobs (created_at) VALUES (?)\").executeBatch(); } }");

  private TestApplication() {}

  /**
   * Returns the application with main class {@code com.acme.App}.
   *
   * @param members the members of that class
   * @param resources file contents by name
   */
  static ApplicationClasses compile(Path directory, String members, Map<String, String> resources)
      throws IOException {
    Map<String, String> sources = new TreeMap<>(LIBRARY);
    sources.put(
        "com.acme.App",
        "public class App { static Connection connection; static PreparedStatement statement; record Order(long id, Instant createdAt) {} "
            + members
            + " }");
    Path sourceDirectory = Files.createTempDirectory(directory, "sources");
    Path classes = Files.createTempDirectory(directory, "classes");
    for (Map.Entry<String, String> source : sources.entrySet()) {
      String name = source.getKey();
      Files.writeString(
          sourceDirectory.resolve(NameSuggester.getSimpleName(name) + ".java"),
          "package "
              + name.substring(0, name.lastIndexOf('.'))
              + ";"
              + IMPORTS
              + source.getValue());
    }
    compileDirectory(sourceDirectory, classes);

    Map<String, byte[]> entries = new TreeMap<>();
    Map<String, byte[]> library = new TreeMap<>();
    try (Stream<Path> files = Files.walk(classes)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = classes.relativize(file).toString().replace('\\', '/');
        boolean isOwn = name.startsWith("com/acme/");
        (isOwn ? entries : library)
            .put(isOwn ? "BOOT-INF/classes/" + name : name, Files.readAllBytes(file));
      }
    }
    resources.forEach(
        (name, text) -> entries.put("BOOT-INF/classes/" + name, text.getBytes(UTF_8)));
    entries.put("BOOT-INF/lib/library.jar", TestJars.createJar(library));
    entries.put("META-INF/MANIFEST.MF", "Start-Class: com.acme.App\n".getBytes(UTF_8));
    return TestJars.open(directory, TestJars.createJar(entries));
  }

  private static void compileDirectory(Path sources, Path classes) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    StringWriter errors = new StringWriter();
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8);
        Stream<Path> paths = Files.list(sources)) {
      List<String> options =
          List.of("-proc:none", "-cp", classes.toString(), "-d", classes.toString());
      boolean compiled =
          compiler
              .getTask(
                  errors,
                  files,
                  null,
                  options,
                  null,
                  files.getJavaFileObjectsFromPaths(paths.toList()))
              .call();
      assertThat(compiled).as(errors.toString()).isTrue();
    }
  }
}
