package io.inorder.log;

import static io.inorder.log.CapturedLog.captureLines;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.jvm.BestEffort;
import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;
import org.slf4j.simple.SimpleLogger;

class AgentLogTest {
  @Test
  void aFailingTaskIsLoggedOnceWithoutTheExceptionMessages() {
    BestEffort.Action failingAction =
        () -> {
          throw new IllegalStateException("secret", new IOException("secret"));
        };

    List<String> lines =
        captureLines(() -> {
          BestEffort.run("run the test's task", failingAction);
          BestEffort.run("run the test's task", failingAction);
        });

    assertThat(lines).filteredOn(line -> line.contains("ERROR inorder - ")).hasSize(1);
    assertThat(lines)
        .contains("  caused by java.io.IOException")
        .noneMatch(line -> line.contains("secret"));
  }

  @Test
  void librariesLogOnlyWarningsAndErrors() {
    var log = LoggerFactory.getLogger("org.example.Library");

    assertThat(log.isInfoEnabled()).isFalse();
    assertThat(log.isWarnEnabled()).isTrue();
  }

  /** A missing member would be a linkage error in the packaged agent. */
  @ParameterizedTest
  @ValueSource(classes = {LoggerFactory.class, SimpleLogger.class})
  void isolatedSystemHasEveryMemberOfSystemThatSlf4jUses(Class<?> library) throws Exception {
    Set<String> usedMembers = new HashSet<>();
    Path jar = Path.of(library.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (FileSystem archive = FileSystems.newFileSystem(jar);
        Stream<Path> files = Files.walk(archive.getPath("org"))) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        for (PoolEntry entry : ClassFile.of().parse(file).constantPool()) {
          if (entry instanceof MemberRefEntry member
              && member.owner().asInternalName().equals("java/lang/System")) {
            usedMembers.add(member.name() + " " + member.type());
          }
        }
      }
    }

    var standIn =
        ClassFile.of()
            .parse(Path.of(IsolatedSystem.class.getResource("IsolatedSystem.class").toURI()));
    assertThat(usedMembers)
        .isNotEmpty()
        .isSubsetOf(
            Stream.concat(
                    standIn.fields().stream()
                        .map(field -> field.fieldName() + " " + field.fieldType()),
                    standIn.methods().stream()
                        .map(method -> method.methodName() + " " + method.methodType()))
                .toList());
  }
}
