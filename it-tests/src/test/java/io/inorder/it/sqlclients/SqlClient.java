package io.inorder.it.sqlclients;

import static java.util.stream.Collectors.joining;

import io.inorder.it.support.ProjectPaths;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A client of the sql-apps module, with its recipe and connection pool. */
public enum SqlClient {
  BATCH_LOOP("sql-batch-loop", "none", Execution.MERGED_BATCHES),
  JDBC_TEMPLATE("sql-jdbc-template", "hikari", Execution.MERGED_BATCHES),
  CALLER_TRANSACTION("sql-jdbc-template", "druid", Execution.MERGED_BATCHES),
  SINGLE_ROW("sql-single-row", "hikari", Execution.MERGED_ROWS),
  HIBERNATE("sql-hibernate", "hikari", Execution.MERGED_BATCHES),
  SPRING_DATA("sql-spring-data", "hikari", Execution.REAL_BATCHES),
  MYBATIS_FOREACH("sql-mybatis-foreach", "druid", Execution.MERGED_BATCHES),
  MYBATIS_BATCH("sql-mybatis-batch", "druid", Execution.MERGED_BATCHES),
  MYBATIS_PLUS("sql-mybatis-plus", "druid", Execution.REAL_BATCHES),
  JOOQ("sql-jooq", "hikari", Execution.MERGED_BATCHES),
  SPRING_BATCH("sql-spring-batch", "hikari", Execution.REAL_CHUNKS),
  LOG4J("log4j-jdbc", "hikari", Execution.LOCKED_ROWS);

  private static final Pattern TABLE_SETTING = Pattern.compile("\\.table *= (\\w+)");

  /** How the client's inserts reach the database under synchronous delivery. */
  public enum Execution {
    MERGED_BATCHES,
    MERGED_ROWS,
    REAL_BATCHES,
    /** Like {@link #REAL_BATCHES}, but the client forms the batches, and they always overlap. */
    REAL_CHUNKS,
    /** The client inserts while it holds a lock, so its recipe names a writer outside that lock. */
    LOCKED_ROWS
  }

  final String recipe;
  final String pool;
  final Execution execution;

  SqlClient(String recipe, String pool, Execution execution) {
    this.recipe = recipe;
    this.pool = pool;
    this.execution = execution;
  }

  /** Starts a JVM whose configuration is the union of all clients' recipes. */
  static SqlAppJvm startWithAllRecipes(Path directory) {
    String config =
        Stream.of(values())
            .flatMap(client -> ProjectPaths.readRecipe(client.recipe).lines())
            .distinct()
            .collect(joining("\n"));
    return new SqlAppJvm(SqlAppJvm.createJvm(directory).agentWithLongWaits(config));
  }

  /** Returns the name that selects the client on the command line. */
  public String getCommandName() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Returns the table that the recipe names, or else the client's name. */
  String getRecipeTable() {
    return TABLE_SETTING
        .matcher(ProjectPaths.readRecipe(recipe))
        .results()
        .map(match -> match.group(1))
        .findFirst()
        .orElse(getCommandName());
  }
}
