package io.inorder.it.jdbc.deferred;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Database;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.SoakSamples;
import io.inorder.it.support.StatusReader;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
@Tag("postgres")
class TableSoakIT {
  private static final int ROWS_PER_SECOND = 2000;
  private static final Duration DURATION = Duration.ofMinutes(30);

  @Test
  void boundsHeapAndDiskUsage(@TempDir Path directory) throws Exception {
    String url = Database.POSTGRES.createDatabase();
    Rows.createTable(url, InsertLoad.TABLE);
    try (RunningJvm app =
        new LoadRuns(directory, url).createJvm(ROWS_PER_SECOND).property("quiet", true).start()) {
      SoakSamples samples = SoakSamples.collect(app, directory, DURATION);

      long rowCount = Long.parseLong(app.awaitLine("INSERTED ").substring("INSERTED ".length()));
      assertThat(rowCount).isGreaterThan(ROWS_PER_SECOND * DURATION.toSeconds() * 99 / 100);
      assertThat(app.findLines("STORED ")).containsExactly("STORED " + rowCount);
      assertThat(app.findLines("FAILED")).isEmpty();
      assertThat(StatusReader.readStatus(directory, "events").passedThrough()).isEmpty();
      // Each third has over a million rows, so a leak of 2 bytes per row would exceed this margin.
      samples.assertFlat(rowCount, 2 << 20);
    }
  }
}
