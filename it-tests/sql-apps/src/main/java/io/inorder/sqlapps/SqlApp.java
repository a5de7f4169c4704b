package io.inorder.sqlapps;

import static java.util.stream.Collectors.joining;

import io.inorder.sqlapps.batchloop.BatchLoopClient;
import io.inorder.sqlapps.hibernate.HibernateClient;
import io.inorder.sqlapps.jdbctemplate.JdbcTemplateClient;
import io.inorder.sqlapps.jooq.JooqClient;
import io.inorder.sqlapps.load.Event;
import io.inorder.sqlapps.load.EventQueue;
import io.inorder.sqlapps.load.EventTable;
import io.inorder.sqlapps.load.Load;
import io.inorder.sqlapps.load.Poller;
import io.inorder.sqlapps.load.Pool;
import io.inorder.sqlapps.log4j.Log4jClient;
import io.inorder.sqlapps.mybatisbatch.MyBatisBatchClient;
import io.inorder.sqlapps.mybatisforeach.MyBatisForeachClient;
import io.inorder.sqlapps.mybatisplus.MyBatisPlusClient;
import io.inorder.sqlapps.singlerow.SingleRowClient;
import io.inorder.sqlapps.springbatch.SpringBatchClient;
import io.inorder.sqlapps.springdata.SpringDataClient;
import io.inorder.sqlapps.transaction.CallerTransactionClient;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Creates a table, writes a load to it through one client, and prints the stored rows as {@code
 * rows LABEL ID:MICROS ...} and the rows that a concurrent poller read as {@code rows LABEL/polled
 * ...}. Ends with {@code finished LABEL EXIT_CODE}.
 */
@Command(name = "sql-apps")
public final class SqlApp implements Callable<Integer> {
  @Parameters(paramLabel = "CLIENT")
  private String clientName = "";

  @Option(names = "--url")
  private String url = "jdbc:h2:mem:events;DB_CLOSE_DELAY=-1";

  @Option(names = "--table")
  private String tableName = "events";

  @Option(names = "--pool")
  private Pool pool = Pool.HIKARI;

  @Option(names = "--label")
  private String label = "events";

  @Mixin private Load load = new Load();

  private interface Client {
    void writeEvents(EventQueue queue, EventTable table) throws Exception;
  }

  /** Without {@code arguments}, runs once for each line of arguments on standard input. */
  static void main(String[] arguments) {
    if (arguments.length > 0) {
      System.exit(runCommand(arguments));
    }
    for (String line = IO.readln(); line != null; line = IO.readln()) {
      runCommand(line.split(" "));
    }
  }

  private static int runCommand(String[] arguments) {
    SqlApp app = new SqlApp();
    int exitCode =
        new CommandLine(app).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments);
    IO.println("finished " + app.label + " " + exitCode);
    return exitCode;
  }

  @Override
  public Integer call() throws Exception {
    Client client = selectClient();
    try (EventTable table = new EventTable(url, pool, tableName)) {
      table.recreate();
      Poller poller = new Poller(table);
      try (poller;
          EventQueue queue = new EventQueue(load)) {
        table.openConnections(Math.min(queue.getWorkerCount(), Pool.MAX_CONNECTION_COUNT));
        client.writeEvents(queue, table);
      }
      printRows(label, table.findAll());
      printRows(label + "/polled", poller.getEvents());
    }
    return 0;
  }

  private Client selectClient() {
    return switch (clientName) {
      case "batch-loop" -> BatchLoopClient::writeEvents;
      case "jdbc-template" -> JdbcTemplateClient::writeEvents;
      case "caller-transaction" -> CallerTransactionClient::writeEvents;
      case "single-row" -> SingleRowClient::writeEvents;
      case "hibernate" -> HibernateClient::writeEvents;
      case "spring-data" -> SpringDataClient::writeEvents;
      case "mybatis-foreach" -> MyBatisForeachClient::writeEvents;
      case "mybatis-batch" -> MyBatisBatchClient::writeEvents;
      case "mybatis-plus" -> MyBatisPlusClient::writeEvents;
      case "jooq" -> JooqClient::writeEvents;
      case "spring-batch" -> SpringBatchClient::writeEvents;
      case "log4j" -> Log4jClient::writeEvents;
      default -> throw new IllegalArgumentException("Unknown client: " + clientName);
    };
  }

  private static void printRows(String name, List<Event> events) {
    IO.println(
        events.stream()
            .map(event ->
                " "
                    + event.eventId()
                    + ":"
                    + ChronoUnit.MICROS.between(Instant.EPOCH, event.createdAt()))
            .collect(joining("", "rows " + name, "")));
  }
}
