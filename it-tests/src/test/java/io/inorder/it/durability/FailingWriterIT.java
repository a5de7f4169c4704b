package io.inorder.it.durability;

import static io.inorder.it.support.RestartableScriptedApp.PIPELINE;
import static io.inorder.it.support.RestartableScriptedApp.WARM_UP;
import static io.inorder.it.support.WriterCall.getWrittenNames;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.RestartableScriptedApp;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.StatusReader;
import io.inorder.it.support.WriterCall;
import io.inorder.metrics.Metric;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class FailingWriterIT {
  @TempDir Path directory;

  @Test
  void deadLettersOneBatchWithoutRetryAndWritesItOnHandBack() {
    try (RunningJvm app =
        RestartableScriptedApp.createJvm(directory, "late-batch = 1")
            .args(WARM_UP, "reject x", "[x@2, a@1]")
            .start()) {
      awaitDeadLetter(app, PIPELINE);
      app.send("[x@3]", "[b@4]", "[d@6, c@5]", "await d").awaitLine("DONE await d");

      assertThat(app.findLines("THREW")).containsExactly("THREW [x@3]");
      assertThat(app.findLines("REJECTED")).containsExactly("REJECTED [a, x]", "REJECTED [x]");
      assertThat(getWrittenNames(app)).containsExactly("warm", "b", "c", "d");
      RunningJvm listing = JvmBuilder.cli(directory, "dead-letters").run();
      assertThat(listing.awaitExit()).isEqualTo(1);
      assertThat(listing.getStdout())
          .contains("events: 2 records kept", "IllegalArgumentException");

      app.send("accept x").awaitLine("DONE accept x");
      JvmBuilder.cli(directory, "dead-letters", "--hand-back").run().awaitSuccess();
      WriterCall.awaitWrite(app, "x");
      app.closeInput();

      assertThat(getWrittenNames(app.awaitSuccess()))
          .containsExactly("warm", "b", "c", "d", "a", "x");
      assertThat(RestartableScriptedApp.openDeadLetters(directory, PIPELINE).getRecordCount())
          .isZero();
    }
  }

  @Test
  void removesIdsOfFailedWrite() {
    try (RunningJvm app =
        RestartableScriptedApp.createJvm(directory, "id = name")
            .args(WARM_UP, "reject x", "[x@1]")
            .start()) {
      awaitDeadLetter(app, PIPELINE);
      app.send("accept x", "[a@2]", "[x@3]", "[x@4]").closeInput();

      assertThat(getWrittenNames(app.awaitSuccess())).containsExactly("warm", "a", "x");
    }
  }

  @Test
  void continuesAfterWriterThrowsError() {
    try (RunningJvm app =
        DurabilityScenarios.createJvm(directory, "throwErrorOnce", "window = 300ms").start()) {
      awaitDeadLetter(app, "rows");
      app.send(DurabilityScenarios.createCommand("writeAfterError")).closeInput();
      app.awaitSuccess();

      assertThat(app.findLines("ERROR", "dead letter", "NoClassDefFoundError")).hasSize(1);
      assertThat(app.getOutput()).doesNotContain("secret");
      assertThat(getWrittenNames(app)).containsExactly("warm", "a", "b", "c");
      assertThat(WriterCall.awaitWrite(app, "c").isDeferred()).isTrue();
    }
  }

  @Test
  void deadLettersOnlyPoisonRecordWithRetry() {
    try (RunningJvm app =
        RestartableScriptedApp.createJvm(directory, "retry = true")
            .args(WARM_UP, "reject x", "[e@6, d@5, c@4, x@3, b@2, a@1]", "await e")
            .start()) {
      app.awaitLine("ERROR", "dead letter");
      app.closeInput();

      assertThat(getWrittenNames(app.awaitSuccess()))
          .containsExactly("warm", "a", "b", "c", "d", "e");
    }

    RunningJvm restarted =
        RestartableScriptedApp.createJvm(directory, "retry = true")
            .args("reject x", "[f@7]", "[h@9, g@8]")
            .run()
            .awaitSuccess();

    assertThat(getWrittenNames(restarted)).containsExactly("f", "g", "h");
    assertThat(restarted.findLines("REJECTED")).isEmpty();
    assertThat(RestartableScriptedApp.openDeadLetters(directory, PIPELINE).getRecordCount())
        .isEqualTo(1);
  }

  @Test
  void retriesTransientFailureInOrder() {
    RunningJvm app =
        DurabilityScenarios.createJvm(directory, "failTwice", "window = 300ms", "retry = true")
            .run();

    assertThat(getWrittenNames(app.awaitSuccess())).containsExactly("warm", "a", "b", "c");
    assertThat(StatusReader.readStatus(directory, "rows").get(Metric.WRITE_FAILURES).longValue())
        .isEqualTo(2);
    assertThat(RestartableScriptedApp.openDeadLetters(directory, "rows").getRecordCount()).isZero();
  }

  /** The error is logged before the circuit opens, so this also waits for the status. */
  private void awaitDeadLetter(RunningJvm app, String pipeline) {
    app.awaitLine("ERROR", "dead letter");
    StatusReader.awaitStatus(
        app,
        directory,
        pipeline,
        status ->
            status.get(Metric.DEAD_LETTER_RECORDS).longValue() > 0
                && status.get(Metric.HELD_RECORDS).longValue() == 0);
  }
}
