package io.inorder.instrument;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.FieldVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.junit.jupiter.api.Test;

class ConstantPoolFilterTest {
  @Test
  void matchesExactlyTheClassesThatDeclareAMemberName() throws Exception {
    ConstantPoolFilter filter = new ConstantPoolFilter(List.of(), List.of("append", "close"));
    Path library =
        Path.of(org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    int matchCount = 0;
    try (JarFile jar = new JarFile(library.toFile())) {
      for (JarEntry entry : jar.stream().filter(e -> e.getName().endsWith(".class")).toList()) {
        try (InputStream in = jar.getInputStream(entry)) {
          byte[] classFile = in.readAllBytes();
          Set<String> members = readMemberNames(classFile);
          boolean declares = members.contains("append") || members.contains("close");
          assertThat(filter.matches(classFile)).as(entry.getName()).isEqualTo(declares);
          matchCount += declares ? 1 : 0;
        }
      }
    }
    assertThat(matchCount).isGreaterThan(50);
  }

  @Test
  void matchesAClassThatReferencesAType() throws IOException {
    byte[] driver = ClassHeaders.readClassFile(getClass().getClassLoader(), "org/h2/Driver");

    assertThat(new ConstantPoolFilter(List.of("java/sql/Driver"), List.of()).matches(driver))
        .isTrue();
    assertThat(new ConstantPoolFilter(List.of("java/sql/Drive"), List.of()).matches(driver))
        .isFalse();
  }

  private static Set<String> readMemberNames(byte[] classFile) {
    Set<String> names = new HashSet<>();
    ClassVisitor collector =
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public FieldVisitor visitField(
              int access, String name, String descriptor, String generics, Object value) {
            names.add(name);
            return null;
          }

          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String generics, String[] exceptions) {
            names.add(name);
            return null;
          }
        };
    new ClassReader(classFile).accept(collector, 0);
    return names;
  }
}
