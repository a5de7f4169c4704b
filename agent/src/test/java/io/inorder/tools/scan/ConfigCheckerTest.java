package io.inorder.tools.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.config.Config;
import io.inorder.config.PipelineConfig;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import io.inorder.record.BatchAccessor;
import io.inorder.record.SignatureRules;
import io.inorder.record.WriterFixtures;
import io.inorder.tools.scan.CheckResult.Verdict;
import io.inorder.tools.scan.fixture.ScanFixtures;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigCheckerTest {
  private static final String MOVEMENTS = "writer = ~$MovementStore#store; timestamp = createdAt";

  @TempDir static Path directory;
  private static ApplicationClasses application;

  @BeforeAll
  static void open() throws IOException {
    application =
        TestJars.open(
            directory,
            TestJars.createJar(TestJars.readClasses("", ScanFixtures.class, WriterFixtures.class)));
  }

  @AfterAll
  static void close() throws IOException {
    application.close();
  }

  static Stream<String> getWriterNames() {
    return Stream.of(WriterFixtures.class.getDeclaredMethods())
        .filter(method -> !method.isSynthetic())
        .map(Method::getName)
        .filter(name -> !name.equals("named"))
        .sorted();
  }

  @ParameterizedTest
  @MethodSource("getWriterNames")
  void refusesWhatTheAgentRefusesInTheSameWords(String name) {
    String settings =
        "delivery = deferred; durability = none; writer = "
            + WriterFixtures.class.getName()
            + "#"
            + name
            + "; timestamp = time";
    Optional<String> byAgent =
        findAgentViolation(
            WriterFixtures.getMethod(name), parseConfig(settings).getPipelines().getFirst());

    List<String> byCheck =
        check(application, settings).stream()
            .filter(result -> result.verdict() == Verdict.REFUSED)
            .map(result -> result.message().split(": ", 2)[1])
            .toList();

    // The agent names the queue's class, of which a signature shows only the interface.
    assertThat(byCheck)
        .isEqualTo(
            byAgent.map(remedy -> remedy.replace("LinkedBlockingQueue", "BlockingQueue")).stream()
                .toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode = sort; delivery = deferred; durability = none", "mode = order"})
  void callsOnTheCallerThreadAreRefusedOnlyForAShape(String mode) {
    String prefix = mode + "; timestamp = time; writer = " + WriterFixtures.class.getName();

    assertThat(check(application, prefix + "#future"))
        .noneMatch(result -> result.verdict().isFailure());
    assertThat(check(application, prefix + "#namedList"))
        .anyMatch(result -> result.verdict() == Verdict.REFUSED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          enqueue = ~$Dock#hold               | OK      | matches ~$Dock#hold(~$Movement)
          enqueue = ~$Dock#hodl               | WRONG   | did you mean ~$Dock#hold(~$Movement)?
          enqueue = ~$Dock#hold(List)         | WRONG   | did you mean ~$Dock#hold(~$Movement)?
          enqueue = ~.Dock#hold               | WRONG   | did you mean ~$Dock?
          enqueue = Dock#hold                 | WRONG   | did you mean ~$Dock?
          enqueue = com.acme.Other#hold       | WRONG   | add its jar
          enqueue = ~$Gate#send               | WRONG   | takes no record with that timestamp
          drain-on = ~$Store#store            | OK      | as in ~$MovementStore
          drain-on = ~$Unimplemented#take     | UNKNOWN | a lambda is not
          late-writer = ~$MovementStore#tally | OK      | matches
          late-writer = ~$Dock#hold           | WRONG   | or just a list
          ignore-context = ~$Dokc             | WRONG   | did you mean ~$Dock?
          key = item                          | OK      | a java.lang.String
          id = itme                           | WRONG   | did you mean item?
          id = item.sku                       | UNKNOWN | only at run time
          carry = ~#SITE                      | OK      | matches
          carry = ~#SIT                       | WRONG   | did you mean SITE?
          carry = ~#NAME                      | WRONG   | name a ThreadLocal
          result = java.util.List#of()        | OK      | a java.util.List
          result = java.util.List#size()      | WRONG   | is not static
          success = ok                        | WRONG   | void has no 'ok'
          """)
  void checksEachKey(String setting, Verdict verdict, String message) {
    assertResult(MOVEMENTS + "; " + setting, setting.split(" ", 2)[0], verdict, message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ~$MovementStore#store; timestamp = createdAt                         | timestamp | OK      | a java.time.Instant in ~$Movement
          ~$MovementStore#store; timestamp = created                           | timestamp | WRONG   | did you mean createdAt?
          ~$Store#store; timestamp = createdAt                                 | timestamp | UNKNOWN | only at run time
          ~$Gate#rows; timestamp = at                                          | timestamp | UNKNOWN | java.util.Map
          ~$Gate#mixed; timestamp = time                                       | timestamp | UNKNOWN | its subtype ~$Delivery has
          ~$Gate#mixed; timestamp = date                                       | timestamp | WRONG   | has no 'date'
          ~$Gate#send(ScanBatch); timestamp = header.eventTime                 | timestamp | WRONG   | set pipeline.p.records = scans
          ~$Gate#send(ScanBatch); timestamp = header; records = scans          | timestamp | WRONG   | expected a number
          ~$Gate#send(ScanBatch); timestamp = header.eventTime; records = scans | timestamp | OK     | a long in ~$Scan
          ~$Gate#send(ScanBatch); timestamp = t; records = gate                | records   | WRONG   | a collection or an array
          ~$Gate#send(ScanBatch, String); timestamp = t; records = scnas       | records   | WRONG   | did you mean scans?
          ~$Gate#send(ScanBatch, String); timestamp = t; success = accepted    | success   | OK      | a boolean
          ~$Gate#send(ScanBatch, String); timestamp = t; success = id          | success   | WRONG   | expected a boolean
          """)
  void followsPathsByDeclaredTypes(String settings, String key, Verdict verdict, String message) {
    assertResult("writer = " + settings, key, verdict, message);
  }

  @Test
  void missingClassGivesUnknownVerdict() throws IOException {
    Map<String, byte[]> entries = TestJars.readClasses("", ScanFixtures.class);
    entries
        .keySet()
        .removeIf(name -> name.endsWith("$Movement.class") || name.endsWith("$Store.class"));

    try (ApplicationClasses partial = TestJars.open(directory, TestJars.createJar(entries))) {
      assertThat(check(partial, MOVEMENTS))
          .map(CheckResult::verdict)
          .containsExactly(Verdict.OK, Verdict.UNKNOWN);
    }
  }

  private static void assertResult(String settings, String key, Verdict verdict, String message) {
    assertThat(check(application, settings))
        .filteredOn(result -> result.key().equals("pipeline.p." + key))
        .singleElement()
        .satisfies(result -> {
          assertThat(result.message()).contains(expandFixtureName(message));
          assertThat(result.verdict()).isEqualTo(verdict);
        });
  }

  /** For a call with one record, in the first collection that the parameter's type accepts. */
  private static Optional<String> findAgentViolation(Method writer, PipelineConfig config) {
    Optional<String> bySignature =
        SignatureRules.check(writer, config).map(PassThroughCause::explanation);
    Optional<Collection<WriterFixtures.Event>> batch =
        Stream.<Collection<WriterFixtures.Event>>of(
                new ArrayList<>(),
                new HashSet<>(),
                new WriterFixtures.Events(),
                new WriterFixtures.NamedEvents(),
                new ArrayDeque<>(),
                new LinkedBlockingQueue<>())
            .filter(writer.getParameterTypes()[0]::isInstance)
            .findFirst();
    if (bySignature.isPresent() || batch.isEmpty() || writer.getParameterCount() > 1) {
      return bySignature;
    }
    batch.get().add(new WriterFixtures.Event(1));
    try {
      assertThat(BatchAccessor.of(writer, config, new Object[] {batch.get()})).isPresent();
      return Optional.empty();
    } catch (PassThroughException e) {
      return Optional.of(e.getMessage());
    }
  }

  private static List<CheckResult> check(ApplicationClasses jars, String settings) {
    return ConfigChecker.check(jars, parseConfig(settings));
  }

  private static Config parseConfig(String settings) {
    return Config.parse("pipeline.p." + expandFixtureName(settings).replace("; ", "\npipeline.p."));
  }

  private static String expandFixtureName(String text) {
    return text.replace("~", ScanFixtures.class.getName());
  }
}
