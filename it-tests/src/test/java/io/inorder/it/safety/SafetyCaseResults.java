package io.inorder.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.StatusReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The output and final status of a JVM that ran {@link SafetyCase}s, and assertions on them. */
final class SafetyCaseResults {
  private static final List<Integer> ALL_IDS =
      IntStream.rangeClosed(1, 2 * SafetyCase.ROUND_COUNT).boxed().toList();

  record StoredRow(int id, String thread, String context) {
    int getRound() {
      return (id + 1) / 2;
    }

    boolean isDeferred() {
      return thread.startsWith("inorder-");
    }
  }

  private final Path directory;
  private final RunningJvm app;

  SafetyCaseResults(Path directory, RunningJvm app) {
    this.directory = directory;
    this.app = app;
  }

  /** Returns the result that the caller observed in each round. */
  List<String> getCallerResults(Class<? extends SafetyCase> type) {
    return findValues("RESULT", type).toList();
  }

  List<StoredRow> getStoredRows(Class<? extends SafetyCase> type) {
    return findValues("STORED", type)
        .map(line -> line.split(" ", 3))
        .map(parts -> new StoredRow(Integer.parseInt(parts[0]), parts[1], parts[2]))
        .toList();
  }

  /** Asserts that all rows are in order, the last one was deferred, and no call was refused. */
  void assertDeferred(Class<? extends SafetyCase> type) {
    assertSorted(type);
    assertThat(getStoredRows(type)).last().matches(StoredRow::isDeferred);
  }

  void assertSorted(Class<? extends SafetyCase> type) {
    assertThat(findWarnings(type)).isEmpty();
    assertThat(getPassThroughCounts(type)).isEmpty();
    assertThat(getStoredRows(type)).map(StoredRow::id).isEqualTo(ALL_IDS);
  }

  /**
   * Asserts that no call was deferred. The probe call may be missing from the count of {@code
   * reason}.
   */
  void assertRefused(Class<? extends SafetyCase> type, String reason, String... remedy) {
    assertThat(getStoredRows(type)).noneMatch(StoredRow::isDeferred);
    assertPassedThrough(type, reason, remedy);
    assertThat(getPassThroughCounts(type).get(reason))
        .isBetween(SafetyCase.ROUND_COUNT - 2L, (long) SafetyCase.ROUND_COUNT);
    assertCallOrder(type, SafetyCase.ROUND_COUNT);
  }

  /** Asserts that the calls of even rounds passed through, and that round 3 was sorted. */
  void assertEvenRoundsPassedThrough(
      Class<? extends SafetyCase> type, String reason, String... remedy) {
    assertPassedThrough(type, reason, remedy);
    assertThat(getPassThroughCounts(type)).containsEntry(reason, 2L);
    assertCallOrder(type, 2);
    assertCallOrder(type, 4);
    assertThat(getRowsOfRound(type, 3)).map(StoredRow::id).containsExactly(5, 6);
  }

  private void assertPassedThrough(
      Class<? extends SafetyCase> type, String reason, String... remedy) {
    assertThat(getStoredRows(type)).map(StoredRow::id).containsExactlyInAnyOrderElementsOf(ALL_IDS);
    assertThat(getPassThroughCounts(type)).containsOnlyKeys(reason);
    assertThat(findWarnings(type)).singleElement().asString().contains(remedy);
  }

  private void assertCallOrder(Class<? extends SafetyCase> type, int round) {
    assertThat(getRowsOfRound(type, round))
        .noneMatch(StoredRow::isDeferred)
        .map(StoredRow::id)
        .containsExactly(2 * round, 2 * round - 1);
  }

  private List<StoredRow> getRowsOfRound(Class<? extends SafetyCase> type, int round) {
    return getStoredRows(type).stream().filter(row -> row.getRound() == round).toList();
  }

  private Map<String, Long> getPassThroughCounts(Class<? extends SafetyCase> type) {
    return StatusReader.readStatus(directory, SafetyCase.getPipelineName(type)).passedThrough();
  }

  private List<String> findWarnings(Class<? extends SafetyCase> type) {
    String pattern = ".* (WARN|ERROR) inorder .*\\b" + SafetyCase.getPipelineName(type) + "\\b.*";
    return app.getLines().stream().filter(line -> line.matches(pattern)).toList();
  }

  private Stream<String> findValues(String kind, Class<? extends SafetyCase> type) {
    String prefix = kind + " " + SafetyCase.getPipelineName(type) + " ";
    return app.findLines(prefix).stream().map(line -> line.substring(prefix.length()));
  }
}
