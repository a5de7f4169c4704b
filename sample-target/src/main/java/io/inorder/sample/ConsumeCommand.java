package io.inorder.sample;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Writes the readings of a Kafka topic to the table, then measures the table's disorder. */
@Command(
    name = "consume",
    description = "Writes the readings of a Kafka topic to the table, until stopped.",
    showDefaultValues = true,
    sortOptions = false)
final class ConsumeCommand implements Callable<Integer> {
  @Mixin private KafkaConsumers consumers = new KafkaConsumers();
  @Mixin private Database database = new Database();

  @Option(names = "--append", description = "Append to an existing table and print no metrics.")
  private boolean append;

  @Option(names = "--title", description = "Column heading of the metrics.")
  private String title = "this run";

  @Option(names = "--result", description = "Also save the metrics to this properties file.")
  private @Nullable Path resultFile;

  @Override
  public Integer call() throws SQLException, IOException, InterruptedException {
    // An embedded database would close with its last connection.
    try (Connection keepAliveConnection = database.connect()) {
      String productName = keepAliveConnection.getMetaData().getDatabaseProductName();
      System.err.printf("%nWriting to %s in %s, %s%n", database.getTableName(), productName, title);
      ReadingTable table = new ReadingTable(database);
      if (!append) {
        table.create();
      }
      CommitStats commitStats = new CommitStats();
      ProgressReporter progress = new ProgressReporter(commitStats);
      try (ReadingWriter writer = new JdbcReadingWriter(database, commitStats)) {
        consumers.run(writer);
      } finally {
        progress.stop();
      }
      if (!append) {
        Duration elapsedTime = consumers.getTimeSinceFirstMessage();
        Duration cpuTime = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
        printResult(
            RunResult.of(
                title,
                consumers.getMessageCount(),
                table.measureDisorder(),
                commitStats,
                elapsedTime,
                cpuTime));
      }
    }
    return 0;
  }

  private void printResult(RunResult result) throws IOException {
    System.out.print(RunResult.formatTable(List.of(result)));
    if (resultFile != null) {
      result.save(resultFile);
    }
  }
}
