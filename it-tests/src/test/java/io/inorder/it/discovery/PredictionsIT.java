package io.inorder.it.discovery;

import static io.inorder.it.discovery.Suggestion.getBehindFraction;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RowOrder;
import io.inorder.tools.suggest.Prediction;
import io.inorder.tools.suggest.TableAnalysis.Replay;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Locale;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Compares what {@code suggest} predicts for both deliveries with real runs. Latencies are only
 * printed.
 */
@Tag("long")
class PredictionsIT {
  private record Run(double behindFraction, long medianMillis, long p99Millis) {}

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"4, 20, 0", "16, 1, 0", "1, 20, 200"})
  void predictsTheRemainingDisorder(String workerCount, String batchSize, String maxAgeMillis)
      throws IOException, SQLException {
    String url = Database.POSTGRES.createDatabase();
    JvmBuilder jvm =
        JvmBuilder.main(directory, WorkerApp.class)
            .librariesOf(Database.POSTGRES.getDriverClass())
            .args(url, workerCount, batchSize, maxAgeMillis)
            .agentWithoutFile();
    Run before = runWorkers(jvm, url);
    Suggestion suggestion = Suggestion.create(directory);
    Run synchronous = runWorkers(jvm.config(suggestion.config()), url);
    Run deferred =
        runWorkers(
            jvm.config(
                suggestion.config() + "\ndir = inorder-data\npipeline.events.delivery = deferred"),
            url);

    Replay replay = suggestion.getReplay("events");
    Prediction predicted = replay.synchronous();
    System.out.printf(
        Locale.ROOT,
        "| %s workers, batches of %s, age %s ms | %.1f%% | %.1f%%, %.1f%% | %d ms, %d ms | %d ms, %d ms | %.1f%%, %.1f%% |%n",
        workerCount,
        batchSize,
        maxAgeMillis,
        100 * before.behindFraction,
        100 * predicted.behindMaxFraction(),
        100 * synchronous.behindFraction,
        predicted.medianDelayNanos() / 1_000_000,
        synchronous.medianMillis - before.medianMillis,
        predicted.p99DelayNanos() / 1_000_000,
        synchronous.p99Millis - before.p99Millis,
        100 * replay.deferred().behindMaxFraction(),
        100 * deferred.behindFraction);
    assertThat(before.behindFraction).isGreaterThan(0.1);
    assertThat(synchronous.behindFraction).isCloseTo(predicted.behindMaxFraction(), within(0.03));
    assertThat(deferred.behindFraction)
        .isCloseTo(replay.deferred().behindMaxFraction(), within(0.03));
  }

  private static Run runWorkers(JvmBuilder jvm, String url) throws SQLException {
    Database.execute(
        url,
        "drop table if exists events",
        "create table events (id bigserial primary key, created_at bigint)");
    String[] fields = jvm.run().awaitSuccess().awaitLine("latency ").split(" ", -1);
    RowOrder order = RowOrder.query(url, "select created_at from events order by id");
    assertThat(order.rowCount()).isEqualTo(WorkerApp.ROW_COUNT);
    return new Run(getBehindFraction(order), Long.parseLong(fields[1]), Long.parseLong(fields[2]));
  }
}
