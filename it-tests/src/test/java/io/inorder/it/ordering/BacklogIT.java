package io.inorder.it.ordering;

import static io.inorder.it.ordering.BacklogApp.BATCH_SIZE;
import static io.inorder.it.ordering.BacklogApp.RECORD_COUNT;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RowOrder;
import io.inorder.it.support.TestConfigs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replays 15 minutes of one-hour-old records at maximum throughput. */
class BacklogIT {

  @TempDir Path directory;

  @Test
  void isOutOfOrderWithoutTheAgent() throws IOException {
    JvmBuilder.main(directory, BacklogApp.class).run().awaitSuccess();

    assertThat(RowOrder.of(readNumbers("times.txt")).getRegressionFraction()).isGreaterThan(0.001);
  }

  @ParameterizedTest
  @ValueSource(strings = {"window = 2s", "enqueue = io.inorder.it.ordering.BacklogApp#submit"})
  void ordersRecordsAndPreservesBatchSizes(String setting) throws IOException {
    JvmBuilder.main(directory, BacklogApp.class)
        .agent(
            TestConfigs.deferAll(
                "mode = order\n"
                    + TestConfigs.createPipeline("rows", BacklogApp.class, "write", setting)))
        .run()
        .awaitSuccess();

    List<Long> timestamps = readNumbers("times.txt");
    assertThat(RowOrder.of(timestamps)).isEqualTo(new RowOrder(RECORD_COUNT, 0, 0));
    assertThat(timestamps.stream().distinct().count()).isEqualTo(RECORD_COUNT);
    assertThat(readNumbers("batch-sizes.txt"))
        .hasSizeLessThanOrEqualTo(RECORD_COUNT / BATCH_SIZE * 5 / 4)
        .allMatch(size -> size > 0 && size <= BATCH_SIZE);
  }

  private List<Long> readNumbers(String file) throws IOException {
    return Files.readAllLines(directory.resolve(file)).stream().map(Long::valueOf).toList();
  }
}
