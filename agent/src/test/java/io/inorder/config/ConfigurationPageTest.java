package io.inorder.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Keeps the tables of docs/configuration.md equal to the key declarations. */
class ConfigurationPageTest {
  private static final Path PAGE = Path.of("../docs/configuration.md");

  @Test
  void theTablesAreThoseOfTheDeclarations() throws IOException {
    String expected =
        replaceTable(
            replaceTable(readPage(), "Agent keys", GlobalKeys.ALL),
            "Pipeline keys",
            PipelineKeys.ALL);
    if (Boolean.getBoolean("writeDocs")) {
      Files.writeString(PAGE, expected);
    }

    assertThat(readPage())
        .as("stale; run mvn -pl agent test -Dtest=ConfigurationPageTest -DwriteDocs")
        .isEqualTo(expected);
  }

  @Test
  void everyDeclaredKeyIsListed() throws IllegalAccessException {
    assertThat(GlobalKeys.ALL)
        .containsExactlyInAnyOrderElementsOf(listDeclaredKeys(GlobalKeys.class));
    assertThat(PipelineKeys.ALL)
        .containsExactlyInAnyOrderElementsOf(listDeclaredKeys(PipelineKeys.class));
  }

  @Test
  void theExamplesAreValid() throws IOException {
    List<MatchResult> examples =
        Pattern.compile("(?s)```properties\n(.*?)```").matcher(readPage()).results().toList();

    assertThat(examples)
        .isNotEmpty()
        .allSatisfy(
            example -> assertThat(Config.parse(example.group(1)).getPipelines()).isNotEmpty());
  }

  private static String readPage() throws IOException {
    return Files.readString(PAGE).replace("\r\n", "\n");
  }

  /** Replaces the first table under the heading. */
  private static String replaceTable(String page, String heading, List<ConfigKey<?>> keys) {
    Matcher table = Pattern.compile("(?m)(^\\|.*\n)+").matcher(page);
    assertThat(page).contains("## " + heading);
    assertThat(table.find(page.indexOf("## " + heading))).as("a table under " + heading).isTrue();
    String rows =
        keys.stream()
            .map(key ->
                "| `%s` | %s | %s |\n"
                    .formatted(
                        key.getName(),
                        key.getDefaultText().isEmpty() ? "" : "`" + key.getDefaultText() + "`",
                        (PipelineKeys.DEFERRED_ONLY.contains(key) ? "*Deferred only.* " : "")
                            + key.getHelp()))
            .collect(joining());
    return page.substring(0, table.start())
        + "| Key | Default | Meaning |\n|---|---|---|\n"
        + rows
        + page.substring(table.end());
  }

  private static List<ConfigKey<?>> listDeclaredKeys(Class<?> type) throws IllegalAccessException {
    List<ConfigKey<?>> keys = new ArrayList<>();
    for (Field field : type.getFields()) {
      keys.add((ConfigKey<?>) field.get(null));
    }
    return keys;
  }
}
