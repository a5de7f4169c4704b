package io.inorder.tools.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.delivery.deferred.journal.DeadLetter;
import io.inorder.delivery.deferred.journal.DeadLetterStore;
import io.inorder.delivery.deferred.journal.SerializedCall;
import io.inorder.delivery.deferred.journal.SerializedValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.jr.ob.JSON;

class DeadLettersCommandTest {
  @TempDir Path directory;

  @Test
  void emptyStoreExitsWithZeroExceptForHandBack() {
    assertThat(run().exitCode()).isEqualTo(Cli.EXIT_OK);
    assertThat(run().out()).startsWith("No dead letters.");
    assertThat(run("--hand-back").exitCode()).isEqualTo(Cli.EXIT_NEGATIVE);
  }

  @Test
  void listsCountsByPipelineAndReasonButNoContents() throws IOException {
    storeDeadLetter("orders", "timeout", 0, 1);
    storeDeadLetter("orders", "bad\u001b[2J\nrow", 0);
    storeDeadLetter("orders", "timeout", 1);

    CliResult run = run();

    assertThat(run.exitCode()).isEqualTo(Cli.EXIT_NEGATIVE);
    assertThat(run.out())
        .containsSubsequence(
            "orders: 3 records kept",
            "timeout",
            "orders: 1 record kept",
            "bad [2J row",
            "--hand-back")
        .doesNotContain("secret");
    assertThat(JSON.std.mapFrom(run("--json").out()))
        .containsEntry("kept", 4)
        .containsEntry("handed_back", 0);
    assertThat(openStore("orders").readHandedBack()).isEmpty();
  }

  @Test
  void handsBackOnlySelectedLetters() throws IOException {
    storeDeadLetter("orders", "timeout", 0);
    storeDeadLetter("orders", "poison", 0);
    storeDeadLetter("clicks", "timeout", 0);

    CliResult run = run("--pipeline", "orders", "--reason", "time", "--hand-back");

    assertThat(run.exitCode()).isEqualTo(Cli.EXIT_OK);
    assertThat(openStore("orders").readHandedBack())
        .map(DeadLetter::reason)
        .containsExactly("timeout");
    assertThat(JSON.std.mapFrom(run("--json").out()))
        .containsEntry("kept", 2)
        .containsEntry("handed_back", 1);
  }

  @Test
  void aDamagedLetterIsNamedAndTheOthersAreHandedBack() throws IOException {
    storeDeadLetter("orders", "first", 0);
    storeDeadLetter("orders", "second", 0);
    Path damaged = Files.write(openStore("orders").listFiles().getFirst().getPath(), new byte[3]);

    assertThat(run("--hand-back").out())
        .contains("1 record unreadable", damaged + " is damaged", "1 record handed back");
    assertThat(damaged).exists();
  }

  @Test
  void anUnknownPipelineIsAnErrorThatNamesTheKnownOnes() throws IOException {
    storeDeadLetter("orders", "timeout", 0);

    CliResult run = run("--pipeline", "order");

    assertThat(run.exitCode()).isEqualTo(Cli.EXIT_ERROR);
    assertThat(run.err()).contains("'order'", "orders");
    assertThat(run.out()).isEmpty();
  }

  private void storeDeadLetter(String pipeline, String reason, int... indexes) throws IOException {
    SerializedValues records = new SerializedValues("secret".getBytes(UTF_8));
    openStore(pipeline)
        .store(
            new SerializedCall(records, null, new long[2], new long[2], "write", 0),
            indexes,
            reason);
  }

  private DeadLetterStore openStore(String pipeline) {
    return new DeadLetterStore(DataDirectory.openReadOnly(directory), pipeline);
  }

  private CliResult run(String... options) {
    return CliResult.of(
        Stream.concat(Stream.of("dead-letters", directory), Stream.of(options)).toArray());
  }
}
