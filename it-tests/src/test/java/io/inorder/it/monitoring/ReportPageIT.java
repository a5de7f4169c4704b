package io.inorder.it.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opens a report in headless Chromium, which can resolve no host. */
@Tag("browser")
class ReportPageIT {
  private static final String FILE = "<img src=x onerror=alert(1)>.csv";
  private static final String COLUMN = "</p><script>document.title='ran'</script>";
  private static final int BEFORE_RGB = 0xe8913a;
  private static final int AFTER_RGB = 0x0f8a6d;
  private static final int CURVES_RGB = 0x3b6fd4;

  @TempDir Path directory;

  @Test
  void thePageDrawsOfflineAndMarkupInNamesStaysText() throws Exception {
    Random random = new Random(1);
    List<String> rows = new ArrayList<>(List.of(COLUMN + ",arrival"));
    for (long arrival = 1_700_000_000_000L; rows.size() <= 20_000; arrival += 5) {
      rows.add((arrival - (long) (50 * random.nextExponential())) + "," + arrival);
    }
    Files.write(directory.resolve(FILE), rows);
    JvmBuilder.cli(directory, "report", FILE, "--time", COLUMN, "--arrival", "arrival")
        .run()
        .awaitSuccess();

    String dom = renderPage(directory.resolve("inorder-report.html"));

    assertThat(dom)
        .contains("<title>inorder report</title>")
        .contains("<h1>&lt;img src=x onerror=alert(1)&gt;.csv</h1>")
        .contains("Column &lt;/p&gt;&lt;script&gt;document.title='ran'&lt;/script&gt;")
        .contains(
            "Disorder over time", "Lateness", "Late and held records by window", "A single writer")
        .contains("<th>P99</th>", "<th>P99 × 1.2</th>", "<th>P99 × 1.5</th>", "<th>P99.9</th>")
        .contains("<th>auto</th>", "pipeline.NAME.window = auto")
        .doesNotContain("<script", "<img", "<link", "url(", "href=", "NaN");
    BufferedImage screenshot = ImageIO.read(directory.resolve("page.png").toFile());
    assertThat(countPixels(screenshot, BEFORE_RGB)).as("bars of disorder").isGreaterThan(20_000);
    assertThat(countPixels(screenshot, AFTER_RGB)).as("the line after ordering").isGreaterThan(800);
    assertThat(countPixels(screenshot, CURVES_RGB)).as("lateness and curve").isGreaterThan(5_000);
  }

  /** Saves a screenshot, and returns the DOM that the browser parsed. */
  private String renderPage(Path page) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--user-data-dir=" + directory.resolve("profile"),
                "--blink-settings=preferredColorScheme=1",
                "--window-size=1140,1400",
                "--screenshot=page.png",
                "--dump-dom",
                page.toUri().toString()));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    return ExternalCommand.run(directory, "", command.toArray(String[]::new));
  }

  private static long countPixels(BufferedImage screenshot, int colour) {
    int width = screenshot.getWidth();
    return IntStream.of(screenshot.getRGB(0, 0, width, screenshot.getHeight(), null, 0, width))
        .filter(pixel -> (pixel & 0xffffff) == colour)
        .count();
  }
}
