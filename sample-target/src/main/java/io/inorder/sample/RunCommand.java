package io.inorder.sample;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs producers and workers in one JVM against an empty table, then measures its disorder. */
@Command(
    name = "sample-target",
    description = "Writes device readings in batches, then measures the disorder of the table.",
    showDefaultValues = true,
    sortOptions = false)
public final class RunCommand implements Callable<Integer> {
  private final UnaryOperator<ReadingWriter> writerDecorator;

  @Mixin private Producers producers = new Producers();
  @Mixin private Workers workers = new Workers();
  @Mixin private Database database = new Database();

  @Option(names = "--title", description = "Column heading of the metrics.")
  private String title = "this run";

  @Option(names = "--result", description = "Also save the metrics to this properties file.")
  private @Nullable Path resultFile;

  /** {@code writerDecorator} receives the JDBC writer and returns the writer that workers call. */
  public RunCommand(UnaryOperator<ReadingWriter> writerDecorator) {
    this.writerDecorator = writerDecorator;
  }

  @Override
  public Integer call() throws SQLException, IOException, InterruptedException {
    RunResult result;
    // An embedded database would close with its last connection.
    try (Connection keepAliveConnection = database.connect()) {
      String productName = keepAliveConnection.getMetaData().getDatabaseProductName();
      System.err.printf("%nWriting to %s in %s, %s%n", database.getTableName(), productName, title);
      result = runService();
    }
    System.out.print(RunResult.formatTable(List.of(result)));
    if (resultFile != null) {
      result.save(resultFile);
    }
    return 0;
  }

  private RunResult runService() throws SQLException, InterruptedException {
    ReadingTable table = new ReadingTable(database);
    table.create();
    CommitStats commitStats = new CommitStats();
    ProgressReporter progress = new ProgressReporter(commitStats);
    long startNanos = System.nanoTime();
    long producedCount;
    try (ReadingWriter writer =
        writerDecorator.apply(new JdbcReadingWriter(database, commitStats))) {
      producedCount = produceAndWrite(writer);
    } finally {
      progress.stop();
    }
    Duration elapsedTime = Duration.ofNanos(System.nanoTime() - startNanos);
    Duration cpuTime = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    return RunResult.of(
        title, producedCount, table.measureDisorder(), commitStats, elapsedTime, cpuTime);
  }

  private long produceAndWrite(ReadingWriter writer) throws InterruptedException {
    ReadingQueue queue = new ReadingQueue();
    AtomicBoolean producing = new AtomicBoolean(true);
    WorkerGroup workerGroup = workers.start(queue, writer, producing::get);
    long producedCount = producers.run(0, queue::submit);
    producing.set(false);
    workerGroup.join();
    return producedCount;
  }
}
