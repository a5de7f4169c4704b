package io.inorder.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigFileParserTest {
  private static final String CLEAN =
      """
      mode = order
      pipeline.orders.enqueue = a.Queue#put, a.Queue#putAll
      pipeline.orders.writer = a.Dao#insertAll
      pipeline.orders.timestamp = créé
      pipeline.orders.timestamp-format = dd/MM/yyyy HH:mm
      """;

  @TempDir Path directory;

  static Stream<Named<String>> listFileVariants() throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(CLEAN));
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    properties.store(stored, "A title");
    return Stream.of(
        named("by Notepad", "\uFEFF" + CLEAN.replace("\n", "\r\n")),
        named("with carriage returns alone", CLEAN.replace('\n', '\r')),
        named("without the last line's end", CLEAN.strip()),
        named("with blanks and empty lines", CLEAN.replace("\n", " \t\n\n  ")),
        named("with comments", "# one\n! two\n; three\n" + CLEAN.replace("\n", "  # why\n")),
        named("with colons", CLEAN.replace(" = ", ": ")),
        named("with tabs", CLEAN.replace(" = ", "\t")),
        named("pasted from a web page", CLEAN.replace(" = ", "\u00A0=\u00A0")),
        named("with quotes", CLEAN.replaceAll("= (.*)", "= \"$1\"")),
        named(
            "in capitals",
            CLEAN.replace("pipeline.orders", "Pipeline.ORDERS").replace("= order", "= Order")),
        named("with a continued line", CLEAN.replace(", ", ", \\\r\n    ")),
        named("twice over", CLEAN + CLEAN),
        named("by Properties.store", stored.toString(ISO_8859_1)));
  }

  @ParameterizedTest
  @MethodSource("listFileVariants")
  void givesTheSameSettingsHoweverItWasSaved(String text) throws IOException {
    PipelineConfig read = load(text.getBytes(UTF_8)).getPipelines().get(0);

    assertThat(read.getMode()).isEqualTo(Mode.ORDER);
    PipelineConfig clean = Config.parse(CLEAN).getPipelines().get(0);
    PipelineKeys.ALL.forEach(
        key -> assertThat((Object) read.get(key)).as(key.getName()).isEqualTo(clean.get(key)));
  }

  @Test
  void keepsTheBackslashesOfAWindowsPath() {
    assertThat(ConfigFileParser.parseSettings("dir = C:\\users\\new\\temp\\\nmode = off", "file"))
        .map(RawSetting::value)
        .containsExactly("C:\\users\\new\\temp\\", "off");
  }

  @Test
  void readsPasswordVerbatim() {
    assertThat(
            Config.parse(CLEAN + "sequence.password = \"a #b\\:c\"")
                .get(GlobalKeys.SEQUENCE_PASSWORD))
        .contains("\"a #b\\:c\"");
  }

  @Test
  void anotherEncodingMattersOnlyWhereItWouldChangeASetting() throws IOException {
    assertThat(load(("# café\n" + ConfigTest.PLAIN).getBytes(ISO_8859_1)).getPipelines())
        .hasSize(1);
    assertThatThrownBy(() -> load(CLEAN.getBytes(ISO_8859_1)))
        .hasMessageContainingAll("line 4", "save it as UTF-8");
    assertThatThrownBy(() -> load(CLEAN.getBytes(UTF_16))).hasMessageContaining("save it as UTF-8");
  }

  @Test
  void reportsWhyFileIsNotAConfiguration() {
    assertThatThrownBy(() -> Config.load(directory.resolve("absent")))
        .hasMessageContainingAll("absent", "no such file");
    assertThatThrownBy(() -> Config.load(directory))
        .hasMessageContaining("give the path of the agent's properties file");
    assertThatThrownBy(() -> load("# nothing\n".getBytes(UTF_8)))
        .hasMessageContaining("holds no settings");
    assertThatThrownBy(() -> load(new byte[2 << 20])).hasMessageContaining("larger than 1 MiB");
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void readsAFileOfTheLargestSizeWhateverItsLines() throws IOException {
    StringBuilder many = new StringBuilder();
    for (int i = 0; i < 10_000; i++) {
      many.append(
          "pipeline.p%1$d.writer = a.Dao%1$d#m\npipeline.p%1$d.timestamp = t\n".formatted(i));
    }
    assertThat(load(many.toString().getBytes(UTF_8)).getPipelines()).hasSize(10_000);
    for (String filler : new String[] {" ", "<", "a.", "\\", ", \\\n"}) {
      String line =
          "pipeline.p.writer = a.B#m(" + filler.repeat(1_000_000 / filler.length()) + "?)";
      assertThatThrownBy(() -> load(line.getBytes(UTF_8)))
          .isInstanceOf(ConfigException.class)
          .message()
          .hasSizeLessThan(600);
    }
  }

  private Config load(byte[] content) throws IOException {
    return Config.load(Files.write(directory.resolve("agent.properties"), content));
  }
}
