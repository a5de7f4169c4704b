package io.inorder.tools.scan;

import static io.inorder.config.NameSuggester.getSimpleName;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.inorder.tools.scan.ClassSummary.Body;
import io.inorder.tools.scan.SqlText.Column;
import io.inorder.tools.scan.SqlText.Element;
import io.inorder.tools.scan.SqlText.Insert;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the tables that an application inserts into over JDBC: in string constants, annotations,
 * MyBatis mapper files, Log4j2's JDBC appender and entities. A table whose name is computed at run
 * time is not found.
 */
final class TableScanner {
  /**
   * On the scale of {@link WriterScore}: only a batch writer with an enqueue method ranks higher.
   */
  private static final int INSERT_POINTS = 10;

  private static final int BATCH_POINTS = 5;

  private static final String LOG4J_DESCRIPTION = "is inserted into by Log4j2's JDBC appender";

  /** A class file without any of these is not parsed. */
  private static final List<String> MARKERS =
      List.of("nsert", "NSERT", "reate table", "REATE TABLE", "/Entity;", "/Table");

  private static final Pattern NON_JDBC_CLIENT =
      Pattern.compile(".*\\.(r2dbc|datastax|cassandra|vertx)\\..*");

  /**
   * One place that inserts; {@code columns} maps the table's definition, if any, to the inserted
   * columns.
   */
  private record InsertSite(
      String table,
      Function<List<Column>, List<Column>> columns,
      String description,
      boolean isBatch,
      boolean isInWorker) {
    int getScore() {
      // The appender's method ranks above its table.
      return INSERT_POINTS
          - (description.equals(LOG4J_DESCRIPTION) ? 1 : 0)
          + (isBatch ? BATCH_POINTS : 0)
          + (isInWorker ? WriterScore.WORKER_POINTS : 0);
    }
  }

  private final ApplicationClasses application;
  private final MethodReachability reachability;
  private final CandidatePrefilter prefilter;
  private final List<WriterCandidate> writers;
  private final List<InsertSite> sites = new ArrayList<>();
  private final Map<String, List<Column>> definitions = new HashMap<>();

  TableScanner(
      ApplicationClasses application,
      MethodReachability reachability,
      CandidatePrefilter prefilter,
      List<WriterCandidate> writers) {
    this.application = application;
    this.reachability = reachability;
    this.prefilter = prefilter;
    this.writers = writers;
  }

  /**
   * Returns the tables of the classes that {@code isInScope} accepts, including those without a
   * timestamp.
   */
  List<TableCandidate> findTables(Predicate<String> isInScope) {
    for (String name : application.getClassNames()) {
      if (isInScope.test(name)) {
        application.reportProgress("Searching " + name + " for tables");
        application
            .parseClass(name, TableScanner::readIfMarked)
            .flatMap(summary -> summary)
            .ifPresent(this::inspectClass);
      }
    }
    application.forEachResource(
        resource -> resource.name().endsWith(".xml"), xml -> inspectMapper(xml, isInScope));
    application.forEachResource(
        resource -> resource.isTopLevel() && resource.name().matches("(.*/)?log4j2.*\\.xml"),
        this::inspectLog4jConfig);
    application.forEachResource(
        resource -> resource.isTopLevel() && resource.name().endsWith(".sql"),
        sql -> definitions.putAll(SqlText.findDefinitions(sql)));
    return sites.stream()
        .collect(
            Collectors.groupingBy(
                site -> SqlText.toTableKey(site.table), TreeMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .map(table ->
            toCandidate(table.getValue(), definitions.getOrDefault(table.getKey(), List.of())))
        .toList();
  }

  /** Returns the writer of a Log4j2 JDBC appender that {@link #findTables} has found. */
  Optional<WriterCandidate> findLog4jWriter() {
    return sites.stream()
        .filter(site -> site.description.equals(LOG4J_DESCRIPTION))
        .findFirst()
        .map(_ -> Log4jAppender.createCandidate(INSERT_POINTS));
  }

  private static Optional<ClassSummary> readIfMarked(byte[] bytes) {
    return MARKERS.stream().anyMatch(new String(bytes, ISO_8859_1)::contains)
        ? Optional.of(ClassSummary.read(bytes))
        : Optional.empty();
  }

  private void inspectClass(ClassSummary summary) {
    TypeMembers.tryResolve(() -> EntityMapping.of(application, summary))
        .flatMap(mapping -> mapping)
        .ifPresent(mapping -> addEntity(summary.name(), mapping));
    if (summary.methods().stream()
        .flatMap(body -> body.calls().stream())
        .anyMatch(call -> NON_JDBC_CLIENT.matcher(call.owner()).matches())) {
      return;
    }
    for (Body body : summary.methods()) {
      String sql =
          Stream.concat(
                  body.annotations().stream()
                      .flatMap(annotation -> annotation.values().values().stream()),
                  body.strings().stream())
              .collect(Collectors.joining("\1"));
      definitions.putAll(SqlText.findDefinitions(sql));
      if (reachability.isReachable(body.method())) {
        // SQL in an initializer is in a field, which any method may use.
        List<Body> users = body.method().name().startsWith("<") ? summary.methods() : List.of(body);
        addInserts(
            sql,
            "is inserted into by "
                + getSimpleName(summary.name())
                + (users.size() == 1 ? "." + body.method().name() : ""),
            users.stream()
                .flatMap(user -> user.calls().stream())
                .anyMatch(NamingHeuristics::isBatchStatement),
            users.stream().anyMatch(user -> prefilter.isWorkerMethod(user.method())));
      }
    }
  }

  private void addEntity(String className, EntityMapping mapping) {
    List<WriterCandidate> entityWriters =
        writers.stream().filter(writer -> writer.recordType().equals(className)).toList();
    if (!entityWriters.isEmpty()
        || !application.getOwnCode().contains(className)
        || reachability.isInstantiated(className)) {
      sites.add(
          new InsertSite(
              mapping.table(),
              _ -> mapping.columns(),
              "stores the entity " + getSimpleName(className),
              entityWriters.stream().anyMatch(WriterCandidate::takesBatch),
              /* isInWorker= */ false));
    }
  }

  private void inspectMapper(String xml, Predicate<String> isInScope) {
    for (Element mapper : SqlText.findElements(xml, "mapper")) {
      String namespace = mapper.getAttribute("namespace");
      if (isInScope.test(namespace) || !application.getClassNames().contains(namespace)) {
        for (Element insert : SqlText.findElements(mapper.content(), "insert")) {
          String id = insert.getAttribute("id");
          if (reachability.isNameUsed(id)
              || (isInScope.test(namespace) && !application.getOwnCode().contains(namespace))) {
            addInserts(
                SqlText.expandIncludes(insert.content(), xml),
                "is inserted into by " + getSimpleName(namespace) + "." + id,
                /* isBatch= */ false,
                prefilter.isWorkerMethod(new ClassSummary.Call(namespace, id, "")));
          }
        }
      }
    }
  }

  private void inspectLog4jConfig(String xml) {
    for (Element appender : SqlText.findElements(xml, "JDBC")) {
      List<Column> columns =
          Stream.of("Column", "ColumnMapping")
              .flatMap(tag -> SqlText.findElements(appender.content(), tag).stream())
              .filter(column -> column.getAttribute("literal").isEmpty())
              .map(column ->
                  new Column(
                      column.getAttribute("name"),
                      column.getAttribute("isEventTimestamp").equals("true") ? "timestamp" : ""))
              .toList();
      String table = appender.getAttribute("tableName");
      if (table.matches("[\\w.]+")) {
        sites.add(new InsertSite(table, _ -> columns, LOG4J_DESCRIPTION, false, false));
      }
    }
  }

  private void addInserts(String sql, String description, boolean isBatch, boolean isInWorker) {
    for (Insert insert : SqlText.findInserts(sql)) {
      sites.add(
          new InsertSite(
              insert.table(),
              insert::findBoundColumns,
              description,
              isBatch || sql.contains("<foreach"),
              isInWorker));
    }
  }

  private static TableCandidate toCandidate(List<InsertSite> sites, List<Column> definition) {
    InsertSite best =
        sites.stream()
            .reduce((first, second) -> second.getScore() > first.getScore() ? second : first)
            .orElseThrow();
    List<Column> columns =
        Stream.concat(Stream.of(best), sites.stream())
            .flatMap(site -> site.columns.apply(definition).stream())
            .toList();
    List<String> reasons = new ArrayList<>(List.of(best.description));
    if (best.isBatch) {
      reasons.add("is written in batches");
    }
    if (best.isInWorker) {
      reasons.add("is written by a queue's worker");
    }
    return new TableCandidate(
        best.table,
        columns.stream().map(Column::name).distinct().toList(),
        TimestampPathFinder.rankColumns(columns),
        best.getScore(),
        reasons);
  }
}
