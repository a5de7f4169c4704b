package io.inorder.delivery.deferred.journal;

import static io.inorder.delivery.deferred.journal.TestCalls.createCall;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class DataDirectoryTest {
  @TempDir Path temporaryDirectory;

  @Test
  void rejectsSecondOpenWhileLocked() throws IOException {
    try (DataDirectory first = DataDirectory.open(temporaryDirectory)) {
      assertThatThrownBy(() -> DataDirectory.open(first.getPath().resolve(".")))
          .isInstanceOfSatisfying(
              DirectoryUnavailableException.class, e -> assertThat(e.isInUse()).isTrue())
          .hasMessageContaining("in use by pid " + ProcessHandle.current().pid());
    }

    DataDirectory.open(temporaryDirectory).close();
  }

  @Test
  void reportsUncreatableDirectoryWithRemedy() throws IOException {
    Path file = Files.createFile(temporaryDirectory.resolve("file"));

    assertThatThrownBy(() -> DataDirectory.open(file.resolve("data")))
        .isInstanceOfSatisfying(
            DirectoryUnavailableException.class, e -> assertThat(e.isInUse()).isFalse())
        .hasMessageContaining("set dir to a writable directory");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void restrictsEmptyDirectoryToOwner() throws IOException {
    Files.setPosixFilePermissions(temporaryDirectory, PosixFilePermissions.fromString("rwxrwxrwx"));

    DataDirectory.open(temporaryDirectory).close();
    DataDirectory.open(temporaryDirectory.resolve("new")).close();

    assertThat(List.of(temporaryDirectory, temporaryDirectory.resolve("new")))
        .allSatisfy(directory -> assertThat(getPermissions(directory)).isEqualTo("rwx------"));
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void keepsPermissionsOfSharedDirectoryAndRestrictsFiles() throws IOException {
    Files.setPosixFilePermissions(temporaryDirectory, PosixFilePermissions.fromString("rwxrwxrwx"));
    Files.createFile(temporaryDirectory.resolve("unrelated-file"));

    try (DataDirectory directory = DataDirectory.open(temporaryDirectory);
        Journal journal = Journal.open(directory, "orders", true);
        DeduplicationLog ids = new DeduplicationLog(directory, "orders", 1, 1)) {
      journal.append(createCall(1, 1));
      ids.append(List.of(new byte[1]));
      new DeadLetterStore(directory, "orders").store(createCall(1, 1), new int[1], "");
    }

    assertThat(getPermissions(temporaryDirectory)).isEqualTo("rwxrwxrwx");
    try (Stream<Path> files = Files.walk(temporaryDirectory.resolve("pipelines"))) {
      assertThat(files)
          .hasSize(7)
          .allSatisfy(file -> assertThat(getPermissions(file)).endsWith("------"));
    }
  }

  @Test
  void escapesPipelineNames() throws IOException {
    List<String> names = List.of("..", "../../x", "a b+c", "é*", "a%2Fb");
    try (DataDirectory directory = DataDirectory.open(temporaryDirectory)) {
      for (String name : names) {
        new DeadLetterStore(directory, name).store(createCall(1, 1), new int[1], "");
        assertThat(directory.getPipelineDirectory(name).normalize())
            .hasParent(directory.getPath().resolve("pipelines"));
      }

      assertThat(directory.listPipelines()).containsExactlyInAnyOrderElementsOf(names);
    }
  }

  @Test
  void countsUnfinishedRecordsWithoutLock() throws IOException {
    try (DataDirectory directory = DataDirectory.open(temporaryDirectory);
        Journal held = Journal.open(directory, "held", false);
        Journal written = Journal.open(directory, "written", false)) {
      held.append(createCall(1, 3));
      TestCalls.markFinished(written, written.append(createCall(2, 1)), 0);

      DataDirectory readOnlyDirectory = DataDirectory.openReadOnly(temporaryDirectory);
      assertThat(Journal.countUnfinishedRecords(readOnlyDirectory, "written")).isZero();
      assertThat(Journal.countUnfinishedRecords(readOnlyDirectory, "held")).isEqualTo(3);
    }
  }

  private static String getPermissions(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
