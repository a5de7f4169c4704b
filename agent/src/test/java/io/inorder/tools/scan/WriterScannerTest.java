package io.inorder.tools.scan;

import static io.inorder.tools.scan.TestJars.createJar;
import static io.inorder.tools.scan.TestJars.open;
import static io.inorder.tools.scan.TestJars.readClasses;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.inorder.tools.scan.fixture.GenericWriterFixtures;
import io.inorder.tools.scan.fixture.ScanFixtures;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class WriterScannerTest {
  private static final String APP = ScanFixtures.class.getName();
  private static final String EXPECTED_WRITER = APP + "$MovementStore#store";

  @TempDir Path directory;

  @Test
  void ranksWritersAndExcludesOtherMethodsThatTakeRecords() throws IOException {
    List<WriterCandidate> ranked = scan(createJar(readClasses("", ScanFixtures.class))).writers();

    assertThat(ranked)
        .map(WriterCandidate::writer)
        .containsExactly(
            EXPECTED_WRITER,
            APP + "$Gate#send(" + APP + "$ScanBatch)",
            APP + "$Gate#send(" + APP + "$ScanBatch, java.lang.String)");
    assertThat(ranked.getFirst().timestamps()).containsExactly("createdAt", "updatedAt");
    assertThat(ranked.getFirst().enqueues())
        .containsExactly(APP + "$Dock#hold", APP + "$Dock#receive");
    assertThat(ranked.getFirst().reasons())
        .contains("reaches PreparedStatement.executeBatch", "is called by a queue's worker");
    assertThat(ranked.get(1).toSettings())
        .contains("pipeline.scans.records = scans", "pipeline.scans.timestamp = header.eventTime");
    assertThat(ranked.get(2).refusal()).as("a result under synchronous delivery").isEmpty();
  }

  @Test
  void findsTheTimeOfAGenericRecordByItsTypeArgument() throws IOException {
    assertThat(scan(createJar(readClasses("", GenericWriterFixtures.class))).writers())
        .flatMap(WriterCandidate::timestamps)
        .containsExactly("content.createdAt", "content.eventTime");
  }

  static Stream<Named<byte[]>> createLayouts() throws IOException {
    byte[] plain = createJar(readClasses("", ScanFixtures.class));
    Map<String, byte[]> future = readClasses("", ScanFixtures.class);
    future.values().forEach(bytes -> bytes[7] = 127);
    ByteArrayOutputStream executable = new ByteArrayOutputStream();
    executable.write("#!/bin/sh\nexec java -jar \"$0\"\n".getBytes(UTF_8));
    executable.write(plain);
    return Stream.of(
        named("Spring Boot's", createJar(readClasses("BOOT-INF/classes/", ScanFixtures.class))),
        named("a war", createJar(readClasses("WEB-INF/classes/", ScanFixtures.class))),
        named("a nested jar", createJar(Map.of("BOOT-INF/lib/app.jar", plain))),
        named(
            "an ear",
            createJar(Map.of("web.war", createJar(Map.of("WEB-INF/lib/app.jar", plain))))),
        named(
            "beside a resource that only looks like a jar",
            createJar(Map.of("lib/app.jar", plain, "templates/empty.jar", new byte[0]))),
        named("after a launch script", executable.toByteArray()),
        named("from a future Java", createJar(future)));
  }

  @ParameterizedTest
  @MethodSource("createLayouts")
  void readsEveryLayout(byte[] archive) throws IOException {
    assertThat(scan(archive).writers().getFirst().writer()).isEqualTo(EXPECTED_WRITER);
  }

  @ParameterizedTest
  @CsvSource({"''", "target/classes/", "BOOT-INF/classes/"})
  void readsADirectoryWithAnyClassRoot(String start) throws IOException {
    for (Map.Entry<String, byte[]> entry : readClasses(start, ScanFixtures.class).entrySet()) {
      Path file = directory.resolve(entry.getKey());
      Files.createDirectories(file.getParent());
      Files.write(file, entry.getValue());
    }
    try (ApplicationClasses application = open(directory)) {
      assertThat(ApplicationScanner.scan(application, List.of()).writers().getFirst().writer())
          .isEqualTo(EXPECTED_WRITER);
    }
  }

  @Test
  void survivesAnyOneClassBeingAbsentOrDamaged() throws IOException {
    Random random = new Random(1);
    for (String entryName : readClasses("", ScanFixtures.class).keySet()) {
      Map<String, byte[]> entries = readClasses("", ScanFixtures.class);
      byte[] bytes = entries.remove(entryName);
      boolean needed = entryName.contains("$Movement");
      assertThat(
              scan(createJar(entries)).writers().stream()
                  .anyMatch(each -> each.writer().equals(EXPECTED_WRITER) && each.hasTimestamp()))
          .as("without " + entryName)
          .isEqualTo(!needed);
      for (int round = 0; round < 8; round++) {
        byte[] damaged = Arrays.copyOf(bytes, round == 0 ? bytes.length / 2 : bytes.length);
        damaged[random.nextInt(damaged.length)] ^= (byte) (1 + random.nextInt(255));
        entries.put(entryName, damaged);
        assertThat(scan(createJar(entries)).writers())
            .as("%s, round %d", entryName, round)
            .isNotEmpty();
      }
    }
  }

  @Test
  void rejectsInvalidArchivesWithTheCause() {
    assertThatThrownBy(() -> scan("text".getBytes(UTF_8))).hasMessageContaining("is not a jar");
    assertThatThrownBy(() -> scan(createJar(Map.of("A.java", new byte[1]))))
        .hasMessageContaining("No class files");
    assertThatThrownBy(() -> scan(createJar(Map.of("lib/a.jar", new byte[20 << 20]))))
        .hasMessageContaining("unpacks to over 50 times");
  }

  @ParameterizedTest
  @CsvSource({
    "a.OrderLine,order-lines",
    "a.B$LogEntry,log-entries",
    "a.SpanData,span-data",
    "a.Batch,batches",
    "a.HTTPStatus,http-status",
    "java.util.Map,records",
    "a.Größe,records"
  })
  void namesAPipelineAfterItsRecords(String type, String name) {
    assertThat(WriterCandidate.toPipelineName(type)).isEqualTo(name);
  }

  @ParameterizedTest
  @CsvSource({
    "eventTs,event ts",
    "results,results",
    "HTTPStatus,http status",
    "_a__b$C2D,a b c2 d"
  })
  void tokenizesAnIdentifier(String name, String words) {
    assertThat(IdentifierTokenizer.tokenize(name)).containsExactly(words.split(" ", -1));
  }

  private ApplicationScanner.Ranking scan(byte[] jar) throws IOException {
    try (ApplicationClasses application = open(directory, jar)) {
      return ApplicationScanner.scan(application, List.of());
    }
  }
}
