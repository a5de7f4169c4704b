package io.inorder.tools.scan;

import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Ranks the tables and writers of an application, and decides which of them to propose. */
public final class ApplicationScanner {
  /**
   * The result of a scan.
   *
   * @param packages the packages scanned; empty if the application's own are unknown, so that all
   *     were
   * @param isScopeExplicit true if the user chose the packages
   * @param tables includes those without a timestamp column
   */
  public record Ranking(
      List<WriterCandidate> writers,
      List<TableCandidate> tables,
      List<String> packages,
      boolean isScopeExplicit,
      int classesScanned) {
    /** Returns the candidates by descending score, with tables before writers of the same score. */
    public List<Candidate> getCandidates() {
      return Stream.<Candidate>concat(
              tables.stream().filter(table -> !table.timestamps().isEmpty()), writers.stream())
          .sorted(Comparator.comparingInt(Candidate::score).reversed())
          .toList();
    }

    /**
     * Returns the first candidate, with all tables of the same score if it is a table. Returns none
     * if it has no timestamp, or may be a library's method or one that stores nothing.
     */
    public List<Candidate> getProposals() {
      List<Candidate> candidates = getCandidates();
      if (candidates.isEmpty() || packages.isEmpty()) {
        return List.of();
      }
      return switch (candidates.getFirst()) {
        case TableCandidate first ->
            candidates.stream()
                .takeWhile(candidate ->
                    candidate instanceof TableCandidate && candidate.score() == first.score())
                .toList();
        case WriterCandidate writer ->
            writer.hasTimestamp() && (writer.reachesStore() || isScopeExplicit)
                ? List.of(writer)
                : List.of();
      };
    }
  }

  private ApplicationScanner() {}

  /** Scans {@code packages}, or the application's own code if that list is empty. */
  public static Ranking scan(ApplicationClasses application, List<String> packages) {
    ScanScope scope =
        packages.isEmpty() ? application.getOwnCode() : ScanScope.ofPackages(packages);
    Predicate<String> isInScope = name -> scope.packages().isEmpty() || scope.contains(name);
    List<String> classNames = application.getClassNames().stream().filter(isInScope).toList();
    CallGraph graph = new CallGraph(application);
    CandidatePrefilter prefilter = new CandidatePrefilter(application, graph, classNames);
    MethodReachability reachability = application.getMethodReachability();
    List<WriterCandidate> writers =
        new WriterScanner(application, graph, prefilter, reachability).rankCandidates();
    var tableScanner = new TableScanner(application, reachability, prefilter, writers);
    List<TableCandidate> tables = tableScanner.findTables(isInScope);
    return new Ranking(
        Stream.concat(writers.stream(), tableScanner.findLog4jWriter().stream()).toList(),
        tables,
        scope.packages(),
        !packages.isEmpty(),
        classNames.size());
  }

  /**
   * Returns those of the time columns {@code names} that may be an event time, the likeliest first.
   */
  public static List<String> rankTimeColumns(List<String> names) {
    return TimestampPathFinder.rankColumns(
        names.stream().map(name -> new SqlText.Column(name, "timestamp")).toList());
  }
}
