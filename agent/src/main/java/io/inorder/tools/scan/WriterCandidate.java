package io.inorder.tools.scan;

import io.inorder.config.Config;
import io.inorder.config.NameSuggester;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A method that may be a writer, with the other settings of its pipeline.
 *
 * @param writer the method, in configuration syntax
 * @param enqueues methods, in rank order
 * @param reachesStore true if it calls a store's API, or is marked as a mapper or repository
 * @param refusal why the agent would pass its calls through, with the remedy
 */
public record WriterCandidate(
    String writer,
    String recordType,
    Optional<String> records,
    List<String> timestamps,
    List<String> enqueues,
    boolean takesBatch,
    boolean reachesStore,
    int score,
    List<String> reasons,
    Optional<String> refusal)
    implements Candidate {
  private static final int MAX_NAME_LENGTH = 40;

  public boolean hasTimestamp() {
    return !timestamps.isEmpty();
  }

  @Override
  public List<String> toSettings() {
    String prefix = "pipeline." + toPipelineName(recordType) + ".";
    List<String> lines = new ArrayList<>();
    enqueues.stream().limit(1).forEach(method -> lines.add(prefix + "enqueue = " + method));
    lines.add(prefix + "writer = " + writer);
    records.ifPresent(path -> lines.add(prefix + "records = " + path));
    lines.add(prefix + "timestamp = " + (hasTimestamp() ? timestamps.getFirst() : "PATH"));
    return lines;
  }

  static boolean isValidPipelineName(String name) {
    return name.length() <= MAX_NAME_LENGTH
        && name.matches("[a-z][a-z0-9-]*")
        && Config.isPipelineName(name);
  }

  /** Returns {@code order-lines} for {@code com.acme.OrderLine}. */
  static String toPipelineName(String recordType) {
    String name =
        String.join("-", IdentifierTokenizer.tokenize(NameSuggester.getSimpleName(recordType)))
            .toLowerCase(Locale.ROOT);
    if (recordType.startsWith("java.") || !isValidPipelineName(name)) {
      return "records";
    }
    if (name.endsWith("s") || name.endsWith("data")) {
      return name;
    }
    return name.replaceFirst("(?<=[^aeiou])y$", "ie").replaceFirst("(ch|sh|x)$", "$1e") + "s";
  }
}
