package io.inorder.tools.cli;

import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.delivery.deferred.journal.DeadLetter;
import io.inorder.delivery.deferred.journal.DeadLetterStore;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "dead-letters",
    description = {
      "List the records that could not be written, and why, or hand them back.",
      "The contents of records are never shown."
    },
    footer = {
      "",
      "Examples:",
      "  java -jar inorder-agent.jar dead-letters agent.properties",
      "  java -jar inorder-agent.jar dead-letters inorder-data --hand-back",
      "  java -jar inorder-agent.jar dead-letters --pipeline orders \\",
      "      --reason SQLTransient --hand-back",
      "",
      "Exit codes: 0 there are none, or they were handed back; 1 some are kept, or none",
      "could be handed back; 2 bad usage or input."
    })
final class DeadLettersCommand implements Callable<Integer> {
  @Mixin final DataDirectoryOption directoryOption = new DataDirectoryOption();
  @Mixin final CommandOutput output = new CommandOutput();

  @Option(names = "--pipeline", paramLabel = "NAME", description = "Only this pipeline.")
  @Nullable String pipeline;

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      description = "Only letters whose reason contains this text.")
  String reason = "";

  @Option(
      names = "--hand-back",
      description =
          "Resubmit them to the running agent, or to the next one. Rows that a failed call"
              + " did write are then duplicated.")
  boolean handBack;

  private enum State {
    KEPT("kept"),
    HANDED_BACK("handed back"),
    UNREADABLE("unreadable");

    final String text;

    State(String text) {
      this.text = text;
    }
  }

  private record Group(String pipeline, State state, String reason) {}

  private record GroupStats(long records, Instant first, Instant last) {
    GroupStats plus(GroupStats other) {
      return new GroupStats(
          records + other.records,
          other.first.isBefore(first) ? other.first : first,
          other.last.isAfter(last) ? other.last : last);
    }
  }

  private final Map<Group, GroupStats> groups = new LinkedHashMap<>();

  @Override
  public Integer call() throws IOException {
    DataDirectory directory = DataDirectory.openReadOnly(directoryOption.resolve());
    for (String name : selectPipelines(directory)) {
      for (DeadLetterStore.DeadLetterFile file : new DeadLetterStore(directory, name).listFiles()) {
        output.printProgress("Reading " + file.getPath());
        processFile(name, file);
      }
    }
    output.printResult(toJson(), toText());
    boolean anyHandedBack = countRecords(State.HANDED_BACK) > 0;
    return (handBack ? anyHandedBack : groups.isEmpty()) ? Cli.EXIT_OK : Cli.EXIT_NEGATIVE;
  }

  private List<String> selectPipelines(DataDirectory directory) throws IOException {
    List<String> pipelineNames = directory.listPipelines();
    if (pipeline != null && !pipelineNames.contains(pipeline)) {
      throw new IllegalArgumentException(
          "Pipeline '%s' has no files in %s. Pipelines with files: %s"
              .formatted(
                  pipeline,
                  directory.getPath(),
                  pipelineNames.isEmpty() ? "none" : String.join(", ", pipelineNames)));
    }
    return pipeline == null ? pipelineNames : List.of(pipeline);
  }

  private void processFile(String name, DeadLetterStore.DeadLetterFile file) throws IOException {
    DeadLetter letter;
    try {
      letter = file.read();
    } catch (IOException e) {
      // A file that no longer exists was consumed by the running agent.
      if (Files.exists(file.getPath())) {
        addToGroup(new Group(name, State.UNREADABLE, String.valueOf(e.getMessage())), file);
      }
      return;
    }
    if (handBack && !file.isHandedBack() && letter.reason().contains(reason)) {
      file.handBack();
    }
    State state = handBack || file.isHandedBack() ? State.HANDED_BACK : State.KEPT;
    addToGroup(new Group(name, state, letter.reason()), file);
  }

  private void addToGroup(Group group, DeadLetterStore.DeadLetterFile file) {
    if (group.reason.contains(reason)) {
      groups.merge(
          group,
          new GroupStats(file.getRecordCount(), file.getStoredAt(), file.getStoredAt()),
          GroupStats::plus);
    }
  }

  private long countRecords(State state) {
    return groups.entrySet().stream()
        .filter(group -> group.getKey().state == state)
        .mapToLong(group -> group.getValue().records)
        .sum();
  }

  private Map<String, Object> toJson() {
    List<Object> rows = new ArrayList<>();
    groups.forEach((group, stats) -> {
      Map<String, Object> row = new LinkedHashMap<>();
      row.put("pipeline", group.pipeline);
      row.put("state", group.state.text);
      row.put("records", stats.records);
      row.put("first_kept", stats.first.toString());
      row.put("last_kept", stats.last.toString());
      row.put("reason", group.reason);
      rows.add(row);
    });
    Map<String, Object> result = new LinkedHashMap<>();
    for (State state : State.values()) {
      result.put(state.text.replace(' ', '_'), countRecords(state));
    }
    result.put("groups", rows);
    return result;
  }

  private String toText() {
    if (groups.isEmpty()) {
      return reason.isEmpty() ? "No dead letters." : "No dead letters with that reason.";
    }
    List<String> lines = new ArrayList<>();
    groups.forEach((group, stats) -> {
      lines.add(
          "%s: %d %s %s, %s"
              .formatted(
                  group.pipeline,
                  stats.records,
                  stats.records == 1 ? "record" : "records",
                  group.state.text,
                  stats.first.equals(stats.last)
                      ? "from " + stats.first
                      : "from " + stats.first + " to " + stats.last));
      lines.add("  " + group.reason);
    });
    lines.add("");
    if (countRecords(State.KEPT) > 0) {
      lines.add("Once the cause is fixed, run this again with --hand-back.");
    }
    if (countRecords(State.HANDED_BACK) > 0) {
      lines.add(
          "The agent writes handed-back records after the application's next call to the writer.");
    }
    return String.join("\n", lines.stream().map(CommandOutput::toSingleLine).toList());
  }
}
