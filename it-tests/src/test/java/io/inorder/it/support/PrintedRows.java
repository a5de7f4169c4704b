package io.inorder.it.support;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** The rows of a line {@code rows NAME ID:TIMESTAMP ...} that an application printed. */
public record PrintedRows(List<Row> rows) {
  /** An event's id and timestamp. */
  public record Row(long id, long timestamp) {}

  public static PrintedRows awaitRows(RunningJvm app, String name) {
    return new PrintedRows(
        Stream.of(app.awaitLine("rows " + name).split(" "))
            .skip(2)
            .map(row -> row.split(":"))
            .map(fields -> new Row(Long.parseLong(fields[0]), Long.parseLong(fields[1])))
            .toList());
  }

  public List<Long> getIds() {
    return rows.stream().map(Row::id).toList();
  }

  public RowOrder getOrder() {
    return RowOrder.of(rows.stream().map(Row::timestamp).toList());
  }

  public String formatRegressions() {
    return rows.stream()
        .gather(Gatherers.windowSliding(2))
        .filter(pair -> pair.getLast().timestamp < pair.getFirst().timestamp)
        .map(pair -> "id " + pair.getLast().id + " after " + pair.getFirst().id)
        .collect(joining(", "));
  }
}
