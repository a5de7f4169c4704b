package io.inorder.tools.cli;

import static java.util.stream.Collectors.joining;

import io.inorder.tools.scan.ApplicationScanner;
import io.inorder.tools.scan.ApplicationScanner.Ranking;
import io.inorder.tools.scan.Candidate;
import io.inorder.tools.scan.TableCandidate;
import io.inorder.tools.scan.WriterCandidate;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints a configuration for the highest-ranked table or writer, with the others as comments. */
@Command(
    name = "scan",
    description =
        "Find the tables and writers in an application's jars, and print a configuration.",
    footer = {
      "",
      "Examples:",
      "  java -jar inorder-agent.jar scan app.jar > agent.properties",
      "  java -jar inorder-agent.jar scan app.jar lib --package org.influxdb",
      "",
      "None of the application's code is run. The ranking is a heuristic based on SQL,",
      "names, types and calls. Exit code 1 means that no pipeline is proposed."
    })
final class ScanCommand implements Callable<Integer> {
  private static final int MAX_ALTERNATIVES = 3;

  @Parameters(arity = "1..*", paramLabel = "JAR", description = ApplicationReader.HELP)
  List<Path> paths = new ArrayList<>();

  @Option(
      names = "--package",
      paramLabel = "NAME",
      split = ",",
      description =
          "Scan these packages and their subpackages. Default: the application's own code.")
  List<String> packages = new ArrayList<>();

  @Option(
      names = "--top",
      paramLabel = "N",
      description = "How many candidates to show (default: ${DEFAULT-VALUE}).")
  int maxCandidateCount = 5;

  @Mixin CommandOutput output = new CommandOutput();

  @Override
  public Integer call() throws IOException {
    if (maxCandidateCount < 1) {
      throw new IllegalArgumentException("--top is " + maxCandidateCount + ". Specify 1 or more.");
    }
    Ranking ranking =
        ApplicationReader.read(
            paths, output, application -> ApplicationScanner.scan(application, packages));
    if (ranking.classesScanned() == 0) {
      throw new IllegalArgumentException(
          "Package "
              + String.join(",", ranking.packages())
              + ": these jars have no class there. Specify --package, as in --package com.acme.");
    }
    List<Candidate> shown = ranking.getCandidates().stream().limit(maxCandidateCount).toList();
    List<Candidate> proposals = ranking.getProposals();
    String configuration = formatConfiguration(shown, proposals, ranking);
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("packages", ranking.packages());
    json.put("classes_scanned", ranking.classesScanned());
    json.put("candidates", shown.stream().map(candidate -> toJson(candidate, proposals)).toList());
    json.put("configuration", configuration);
    output.printResult(json, configuration);
    if (proposals.isEmpty()) {
      output.printNote(explainNoProposal(shown, ranking));
      return Cli.EXIT_NEGATIVE;
    }
    if (proposals.getFirst() instanceof WriterCandidate writer) {
      writer
          .refusal()
          .ifPresent(
              remedy -> output.printNote("The proposed writer would be refused: " + remedy + "."));
    }
    return Cli.EXIT_OK;
  }

  private static String explainNoProposal(List<Candidate> candidates, Ranking ranking) {
    if (candidates.isEmpty()) {
      return "Found no likely writer or table. If a library writes the records, specify its package with --package. Otherwise name the table or writer yourself, and run the check command.";
    }
    if (ranking.packages().isEmpty()) {
      return "Cannot distinguish the application's code from its libraries, so no candidate is proposed. Specify its package with --package, or its jar first.";
    }
    return candidates.getFirst().timestamps().isEmpty()
        ? "The record type of the first candidate declares no timestamp. Uncomment its lines, and replace PATH with the key or JSON path of the timestamp."
        : "The first candidate calls no known store API, so it is not proposed. If it is the writer, uncomment its lines.";
  }

  private static String formatConfiguration(
      List<Candidate> candidates, List<Candidate> proposals, Ranking ranking) {
    List<String> lines = new ArrayList<>();
    String scopeText =
        ranking.packages().isEmpty()
            ? ", libraries included"
            : " in " + String.join(", ", ranking.packages());
    lines.add(
        "# Likely tables and writers among "
            + ranking.classesScanned()
            + " classes"
            + scopeText
            + ".");
    lines.add("# observe changes nothing. Set mode = order to order the writes.");
    lines.add("mode = observe");
    int rank = 0;
    for (Candidate candidate : candidates) {
      lines.add("");
      lines.add(
          "# "
              + ++rank
              + ". Score "
              + candidate.score()
              + ": "
              + String.join("; ", candidate.reasons())
              + ".");
      addAlternatives("timestamps", candidate.timestamps(), lines);
      if (candidate instanceof WriterCandidate writer) {
        addAlternatives("enqueue methods", writer.enqueues(), lines);
        writer.refusal().ifPresent(remedy -> lines.add("# It would be refused: " + remedy + "."));
      }
      String prefix = proposals.contains(candidate) ? "" : "#";
      candidate.toSettings().forEach(setting -> lines.add(prefix + setting));
    }
    return CommandOutput.joinLines(lines);
  }

  private static void addAlternatives(String label, List<String> choices, List<String> lines) {
    if (choices.size() > 1) {
      lines.add(
          "# Other "
              + label
              + ": "
              + choices.stream().skip(1).limit(MAX_ALTERNATIVES).collect(joining(", ")));
    }
  }

  private static Map<String, @Nullable Object> toJson(
      Candidate candidate, List<Candidate> proposals) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    switch (candidate) {
      case TableCandidate table -> json.put("table", table.table());
      case WriterCandidate writer -> {
        json.put("writer", writer.writer());
        json.put("record_type", writer.recordType());
        json.put("records", writer.records().orElse(null));
        json.put("enqueue", writer.enqueues());
        json.put("refusal", writer.refusal().orElse(null));
      }
    }
    json.put("timestamps", candidate.timestamps());
    json.put("score", candidate.score());
    json.put("reasons", candidate.reasons());
    json.put("proposed", proposals.contains(candidate));
    return json;
  }
}
