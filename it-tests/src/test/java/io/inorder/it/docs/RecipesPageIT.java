package io.inorder.it.docs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.ProjectPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps docs/recipes.md consistent with the configurations that the tests run. */
class RecipesPageIT {
  private static final String RECIPES = "it-tests/src/test/resources/recipes";
  private static final Pattern ROW =
      Pattern.compile(RECIPES + "/([\\w-]+)\\.properties\\) \\| (.*?) \\|");
  private static final Pattern PIPELINE_KEY = Pattern.compile("(?m)^pipeline\\.[^.]+\\.([\\w-]+)");

  @Test
  void listsEveryRecipeWithItsKeys() throws IOException {
    List<MatchResult> rows =
        ROW.matcher(ProjectPaths.readText("docs/recipes.md")).results().toList();

    assertThat(rows)
        .map(row -> row.group(1))
        .containsExactlyInAnyOrderElementsOf(listRecipeNames());
    assertThat(rows)
        .allSatisfy(
            row -> assertThat(row.group(2)).as(row.group(1)).isEqualTo(formatKeys(row.group(1))));
  }

  @Test
  void runsEveryRecipeInSomeTest() throws IOException {
    String tests;
    try (Stream<Path> sources = Files.walk(ProjectPaths.resolveFile("it-tests/src/test/java"))) {
      tests =
          sources
              .filter(Files::isRegularFile)
              .map(source -> ProjectPaths.readText(source.toString()))
              .filter(text -> text.contains("ProjectPaths.readRecipe("))
              .filter(text -> text.contains(".agent") || text.contains("ClientRun.compareRuns("))
              .collect(joining());
    }

    assertThat(listRecipeNames()).allMatch(name -> tests.contains(name + '"'));
  }

  private static String formatKeys(String recipe) {
    return PIPELINE_KEY
        .matcher(ProjectPaths.readRecipe(recipe))
        .results()
        .map(match -> match.group(1))
        .filter(key -> !key.equals("timestamp"))
        .collect(joining("`, `", "`", "`"));
  }

  private static List<String> listRecipeNames() throws IOException {
    try (Stream<Path> files = Files.list(ProjectPaths.resolveFile(RECIPES))) {
      return files.map(file -> file.getFileName().toString().replace(".properties", "")).toList();
    }
  }
}
