package io.inorder.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** The sizes in bytes of a JVM's heap and data directory, at regular intervals. */
public record SoakSamples(List<Long> heap, List<Long> disk) {
  private static final int SAMPLE_COUNT = 120;

  /**
   * {@code app} must print {@code HEAP bytes} for each line of input, and exit at the end of the
   * input.
   */
  public static SoakSamples collect(RunningJvm app, Path directory, Duration duration)
      throws InterruptedException {
    List<Long> disk = new ArrayList<>();
    while (disk.size() < SAMPLE_COUNT) {
      Thread.sleep(duration.dividedBy(SAMPLE_COUNT));
      disk.add(
          getSizeBytes(RestartableScriptedApp.inspectDataDirectory(directory).getPath().toFile()));
      app.send("");
    }
    app.closeInput();
    app.awaitSuccess();
    return new SoakSamples(
        app.findLines("HEAP ").stream()
            .map(line -> Long.valueOf(line.substring("HEAP ".length())))
            .toList(),
        disk);
  }

  /**
   * Checks that the peaks of the last third exceed those of the second by less than {@code
   * marginBytes}.
   */
  public void assertFlat(long rowCount, long marginBytes) {
    System.out.printf(
        "Soak: %d rows; peak bytes by third: heap %s, disk %s%n",
        rowCount, getMaxPerThird(heap), getMaxPerThird(disk));
    assertThat(getMaxPerThird(heap).get(2)).isLessThan(getMaxPerThird(heap).get(1) + marginBytes);
    assertThat(getMaxPerThird(disk).get(2)).isLessThan(getMaxPerThird(disk).get(1) + marginBytes);
  }

  private static List<Long> getMaxPerThird(List<Long> samples) {
    int third = samples.size() / 3;
    return IntStream.range(0, 3)
        .mapToObj(i -> Collections.max(samples.subList(i * third, (i + 1) * third)))
        .toList();
  }

  /** A file that is deleted concurrently has length 0. */
  private static long getSizeBytes(File file) {
    File[] children = file.listFiles();
    return children == null
        ? file.length()
        : Arrays.stream(children).mapToLong(SoakSamples::getSizeBytes).sum();
  }
}
