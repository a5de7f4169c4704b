package io.inorder.record;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughReason;
import java.io.StringWriter;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SignatureRulesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"list", "varargs", "one", "request", "further", "values", "counts", "flag"})
  void acceptsValueArgumentsAndCountResults(String writer) {
    assertThat(check(writer)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "nothing, SHAPE, takes no records",
    "iterator, SHAPE, read only once",
    "stream, SHAPE, read only once",
    "treeSet, SHAPE, own iteration order",
    "buffer, SHAPE, buffer and its length",
    "connection, HANDLE, java.sql.Connection",
    "consumer, HANDLE, delivery = synchronous",
    "callback, HANDLE, Done",
    "future, ASYNCHRONOUS, only starts the write",
    "reactive, ASYNCHRONOUS, only starts the write",
    "keys, RESULT, pipeline.p.result"
  })
  void rejectsWithCauseAndRemedy(String writer, PassThroughReason reason, String expectedText) {
    PassThroughCause violation = check(writer).orElseThrow();

    assertThat(violation.reason()).isEqualTo(reason);
    assertThat(violation.explanation()).contains(expectedText);
  }

  @Test
  void settingResultAllowsDataButNotAFuture() {
    assertThat(check("keys", "result = void")).isEmpty();
    assertThat(check("future", "result = void")).isPresent();
  }

  @Test
  void detectsHandleByClass() {
    Supplier<String> lambda = () -> "";

    assertThat(new Class<?>[] {lambda.getClass(), StringWriter.class, CountDownLatch.class})
        .allMatch(SignatureRules::isHandle);
    assertThat(
            new Class<?>[] {String.class, Integer.class, byte[].class, WriterFixtures.Event.class})
        .noneMatch(SignatureRules::isHandle);
  }

  private static Optional<PassThroughCause> check(String writer, String... settings) {
    return SignatureRules.check(
        WriterFixtures.getMethod(writer), TestConfigs.createConfig("time", settings));
  }
}
