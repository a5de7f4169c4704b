package io.inorder.intercept.method.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.delivery.deferred.journal.SerializedValues;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Encodes with one version of an application's classes and decodes with another. */
class ChangedClassTest {
  private static final String ROW = "record Row(long id, String name) {}";
  private static final String NEW_ROW = "new Row(7, \"n\")";

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          record Row(long id, String name) {}                 | Row[id=7, name=n]
          record Row(String name, long id) {}                 | Row[name=n, id=7]
          record Row(long id, int added, String name) {}      | Row[id=7, added=0, name=n]
          record Row(long id, String name, String added) {}   | Row[id=7, name=n, added=null]
          record Row(long id) {}                              | Row[id=7]
          class Row { long id; String name; public String toString() { return id + name; } } | 7n
          """)
  void decodesCompatibleClass(String changed, String expected) throws Exception {
    assertThat(decodeToText(changed, encodeInBothLayouts(ROW, NEW_ROW)))
        .containsExactly(expected, expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          record Row(int id, String name) {}   | Row.id changed its type from long to int
          record Row(long id, String title) {} | removed [name] and added [title]
          record Other(long id) {}             | cannot load Row
          interface Row {}                     | Row is now an interface
          record Row(long id, String name) { Row { if (id < 9) throw new Error(name + "secret"); } } | decoding failed
          """)
  void rejectsIncompatibleClass(String changed, String reason) throws Exception {
    assertThat(decodeToText(changed, encodeInBothLayouts(ROW, NEW_ROW)))
        .allSatisfy(result ->
            assertThat(result).startsWith("refused").contains(reason).doesNotContain("secret"));
  }

  @Test
  void matchesEnumConstantsByName() throws Exception {
    String row = "record Row(Side side) {} ";
    List<SerializedValues> encoded =
        encodeInBothLayouts(row + "enum Side { BUY, SELL }", "new Row(Side.SELL)");

    assertThat(decodeToText(row + "enum Side { SELL, HOLD, BUY }", encoded))
        .containsOnly("Row[side=SELL]");
    assertThat(decodeToText(row + "enum Side { BUY, HOLD }", encoded))
        .allMatch(result -> result.startsWith("refused"));
  }

  @Test
  void neverInitializesClassMissingFromManifest() throws Exception {
    String classes =
        """
        class Fit { int n; }
        class Bad { int n; static { System.setProperty("inorder.test.initialized", "yes"); } }
        """;
    List<SerializedValues> otherManifest = new ArrayList<>();
    for (SerializedValues encoded : encodeInBothLayouts(classes, "new Bad()")) {
      String bytes = new String(encoded.bytes(), ISO_8859_1);
      otherManifest.add(
          new SerializedValues(bytes.replaceFirst("Bad", "Fit").getBytes(ISO_8859_1)));
    }
    assertThat(System.clearProperty("inorder.test.initialized")).isEqualTo("yes");

    assertThat(decodeToText(classes, otherManifest))
        .allMatch(result -> result.startsWith("refused"));
    assertThat(System.getProperty("inorder.test.initialized")).isNull();
  }

  /** A null in the batch disables the columnar layout. */
  private List<SerializedValues> encodeInBothLayouts(String classes, String expression)
      throws Exception {
    try (URLClassLoader release = compile(classes, expression)) {
      Supplier<?> supplier =
          (Supplier<?>) release.loadClass("Maker").getConstructor().newInstance();
      RecordCodec codec = new RecordCodec(release);
      return List.of(
          codec.encode(new Object[] {supplier.get()}),
          codec.encode(new Object[] {supplier.get(), null}));
    }
  }

  /** Returns each decoded record as text, or the exception's message. */
  private List<String> decodeToText(String classes, List<SerializedValues> layouts)
      throws IOException {
    List<String> results = new ArrayList<>();
    try (URLClassLoader release = compile(classes, "null")) {
      for (SerializedValues encoded : layouts) {
        try {
          results.add(new RecordCodec(release).decode(encoded)[0].toString());
        } catch (CodecException e) {
          results.add("refused: " + e.getMessage());
        }
      }
    }
    return results;
  }

  private URLClassLoader compile(String classes, String expression) throws IOException {
    Path release = Files.createTempDirectory(directory, "release");
    Path source =
        Files.writeString(
            release.resolve("Maker.java"),
            """
            public class Maker implements java.util.function.Supplier<Object> {
              public Object get() { return %s; }
            }
            %s
            """
                .formatted(expression, classes));
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, null, "-proc:none", "-cp", release.toString(), source.toString());
    assertThat(status).isZero();
    return new URLClassLoader(new URL[] {release.toUri().toURL()}, null);
  }
}
