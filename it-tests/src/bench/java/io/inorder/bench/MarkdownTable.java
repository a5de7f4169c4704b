package io.inorder.bench;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Benchmark results, printed as an aligned Markdown table. */
public final class MarkdownTable {
  private final String title;
  private final List<List<String>> rows = new ArrayList<>();

  public MarkdownTable(String title, String... headings) {
    this.title = title;
    rows.add(List.of(headings));
    rows.add(Collections.nCopies(headings.length, "---"));
  }

  public MarkdownTable addRow(Object... cells) {
    rows.add(Arrays.stream(cells).map(String::valueOf).toList());
    return this;
  }

  public void print() {
    System.out.printf(
        "%n%s%n%n%s%n",
        title, rows.stream().map(this::formatLine).collect(joining("\n", "", "\n")));
  }

  private String formatLine(List<String> cells) {
    return IntStream.range(0, rows.get(0).size())
        .mapToObj(column -> cells.get(column) + " ".repeat(getPadding(cells.get(column), column)))
        .collect(joining(" | ", "| ", " |"));
  }

  private int getPadding(String cell, int column) {
    return rows.stream().mapToInt(row -> row.get(column).length()).max().orElse(0) - cell.length();
  }
}
