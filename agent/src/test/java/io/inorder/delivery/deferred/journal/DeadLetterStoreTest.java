package io.inorder.delivery.deferred.journal;

import static io.inorder.delivery.deferred.journal.TestCalls.createCall;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeadLetterStoreTest {
  @TempDir Path directory;
  private DeadLetterStore store;

  @BeforeEach
  void openStore() {
    store = new DeadLetterStore(DataDirectory.openReadOnly(directory), "orders");
  }

  @Test
  void listsDeadLettersOldestFirstAfterReopen() throws IOException {
    store.store(createCall(1, 3), new int[] {0, 2}, "the writer threw");
    store.store(createCall(2, 1), new int[] {0}, "poison");

    openStore();

    store.refresh();
    assertThat(store.getRecordCount()).isEqualTo(3);
    assertThat(TestCalls.readDeadLetters(store))
        .map(DeadLetter::reason)
        .containsExactly("the writer threw", "poison");
    assertThat(TestCalls.readDeadLetters(store))
        .allMatch(deadLetter -> TestCalls.isIntact(deadLetter.call()));
    assertThat(TestCalls.readDeadLetters(store).get(0).indexes()).containsExactly(0, 2);
    assertThat(store.readHandedBack()).isEmpty();
  }

  @Test
  void returnsHandedBackDeadLetterUntilRemovedOrCancelled() throws IOException {
    store.store(createCall(1, 1), new int[1], "first");
    store.store(createCall(2, 1), new int[1], "second");
    handAllBack();

    List<DeadLetter> handedBack = store.readHandedBack();
    assertThat(store.readHandedBack()).hasSize(2);
    store.refresh();
    assertThat(store.getRecordCount()).isEqualTo(2);
    store.remove(handedBack.get(0));
    store.cancelHandBack(handedBack.get(1));

    assertThat(store.readHandedBack()).isEmpty();
    assertThat(TestCalls.readDeadLetters(store)).map(DeadLetter::reason).containsExactly("second");
  }

  @Test
  void limitsBytesReadPerHandBack() throws IOException {
    for (int number = 0; number < 8; number++) {
      store.store(createCall(number, 20_000), new int[1], "");
    }
    handAllBack();

    assertThat(store.readHandedBack())
        .map(deadLetter -> TestCalls.getNumber(deadLetter.call()))
        .containsExactly(0L, 1L, 2L, 3L);
  }

  @Test
  void retainsDamagedFileAndReadsOthers() throws IOException {
    store.store(createCall(1, 1), new int[1], "damaged");
    store.store(createCall(2, 1), new int[1], "whole");
    Files.write(store.listFiles().get(0).getPath(), new byte[100]);
    handAllBack();

    assertThat(store.readHandedBack()).map(DeadLetter::reason).containsExactly("whole");
    assertThat(store.listFiles())
        .map(DeadLetterStore.DeadLetterFile::isHandedBack)
        .containsExactly(false, true);
  }

  @Test
  void ignoresAndReplacesStaleTemporaryFile() throws IOException {
    store.store(createCall(1, 1), new int[1], "");
    Path temporaryFile =
        Files.write(store.listFiles().get(0).getPath().resolveSibling("draft"), new byte[9]);
    store.refresh();
    assertThat(store.getRecordCount()).isEqualTo(1);

    store.store(createCall(2, 1), new int[1], "");

    assertThat(TestCalls.readDeadLetters(store)).hasSize(2);
    assertThat(temporaryFile).doesNotExist();
  }

  private void handAllBack() throws IOException {
    for (DeadLetterStore.DeadLetterFile deadLetter : store.listFiles()) {
      deadLetter.handBack();
    }
  }
}
