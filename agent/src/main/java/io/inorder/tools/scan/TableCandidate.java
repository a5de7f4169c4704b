package io.inorder.tools.scan;

import java.util.List;

/**
 * A table that the application inserts into over JDBC.
 *
 * @param columns the columns to which the application supplies values
 */
public record TableCandidate(
    String table, List<String> columns, List<String> timestamps, int score, List<String> reasons)
    implements Candidate {
  @Override
  public List<String> toSettings() {
    String name = SqlText.toTableKey(table).replace('_', '-');
    String prefix = "pipeline." + (WriterCandidate.isValidPipelineName(name) ? name : "rows") + ".";
    return List.of(prefix + "table = " + table, prefix + "timestamp = " + timestamps.getFirst());
  }
}
