package io.inorder.it.synchronous;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RowOrder;
import io.inorder.metrics.Metric;
import io.inorder.metrics.PipelineStatus;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The status agrees with the disorder in the store, across receivers and arguments. */
class StatusIT extends AbstractScenarioTest {
  /** Writes through three receivers with two table names, and prints the order in the store. */
  abstract static class MeasuredScenario extends Scenario {
    static final int ROW_COUNT = 6000;
    static final int BATCH_SIZE = 20;

    final void printStoredOrder() {
      assertStoredOnce(ROW_COUNT);
      assertThat(measureStoredOrder().getRegressionFraction()).isGreaterThan(0.005);
      System.out.println(getClass().getSimpleName() + " " + measureStoredOrder());
    }
  }

  /** One caller receives records that are already out of order, which waiting cannot repair. */
  @PipelineSettings(writerClass = UpstreamDisorder.Dao.class)
  static final class UpstreamDisorder extends MeasuredScenario {
    record Dao(List<Row> store) {
      void write(String table, List<Row> rows) throws IOException {
        if (table.isEmpty()) {
          throw new IOException("table must not be empty");
        }
        store.addAll(rows);
      }
    }

    @Override
    void run() throws IOException {
      List<Dao> daos = Stream.generate(() -> new Dao(storedRows)).limit(3).toList();
      Random random = new Random(1);
      for (int firstId = 0; firstId < ROW_COUNT; firstId += BATCH_SIZE) {
        List<Row> batch =
            IntStream.range(firstId, firstId + BATCH_SIZE)
                .mapToObj(id -> new Row(id, new Row(id).time() - random.nextInt(50), ""))
                .toList();
        Dao dao = daos.get(random.nextInt(daos.size()));
        if (firstId == 10 * BATCH_SIZE) {
          assertThatThrownBy(() -> dao.write("", batch)).isInstanceOf(IOException.class);
        }
        dao.write("table" + random.nextInt(2), batch);
      }
      printStoredOrder();
    }
  }

  /** Three callers write batches whose timestamps interleave, which whole calls cannot repair. */
  @PipelineSettings(writerClass = OverlappingBatches.Repository.class)
  static final class OverlappingBatches extends MeasuredScenario {
    record Repository(List<Row> store) {
      void write(String table, List<Row> rows) {
        store.addAll(rows);
      }
    }

    @Override
    void run() throws Exception {
      runConcurrently(
          3,
          thread -> {
            Repository repository = new Repository(storedRows);
            for (int firstId = thread; firstId < ROW_COUNT; firstId += 3 * BATCH_SIZE) {
              repository.write(
                  "table" + thread % 2,
                  createRows(IntStream.iterate(firstId, id -> id + 3).limit(BATCH_SIZE).toArray()));
              Thread.sleep(10);
            }
          });
      printStoredOrder();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("findScenarios")
  void reportsDisorderOfStore(Class<? extends Scenario> scenario) {
    PipelineStatus status = readStatus(scenario);
    RowOrder reported =
        new RowOrder(
            status.get(Metric.RECORDS_OUT).longValue(),
            status.get(Metric.ADJACENT_REGRESSIONS_OUT).longValue(),
            status.get(Metric.BEHIND_MAX_OUT).longValue());

    assertThat(agentJvm.findLines(scenario.getSimpleName() + " RowOrder"))
        .containsExactly(scenario.getSimpleName() + " " + reported);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("findScenarios")
  void namesSettingThatRemovesDisorder(Class<? extends Scenario> scenario) {
    String remedy = "pipeline." + getPipelineName(scenario) + ".delivery = deferred";

    assertThat(JvmBuilder.cli(agentDirectory, "status").run().getStdout()).contains(remedy);
    assertThat(findLogLines(scenario, "WARN")).filteredOn(line -> line.contains(remedy)).hasSize(1);
  }
}
