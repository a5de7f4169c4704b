package io.inorder.instrument;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a class file that matching needs. Names are internal names, with slashes.
 *
 * @param supertypes the superclass, then the interfaces
 */
record ClassHeader(String name, List<String> supertypes, List<MethodHeader> methods) {
  private static final int MAJOR_VERSION_OFFSET = 6;

  /** Returns the placeholder for a class whose loader does not provide its class file. */
  static ClassHeader createUnknown(String name) {
    return new ClassHeader(name, List.of(), List.of());
  }

  static int readMajorVersion(byte[] classFile) {
    return ByteBuffer.wrap(classFile).getChar(MAJOR_VERSION_OFFSET);
  }

  /** Also reads versions too new to instrument, so that the agent can log the affected classes. */
  static ClassHeader read(byte[] classFile) {
    byte[] readable = classFile.clone();
    ByteBuffer.wrap(readable).putChar(MAJOR_VERSION_OFFSET, (char) Opcodes.V25);
    ClassReader reader = new ClassReader(readable);
    List<String> supertypes = new ArrayList<>(Arrays.asList(reader.getInterfaces()));
    if (reader.getSuperName() != null) {
      supertypes.addFirst(reader.getSuperName());
    }
    MethodCollector methods = new MethodCollector();
    reader.accept(methods, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    return new ClassHeader(reader.getClassName(), supertypes, methods.methodHeaders);
  }

  boolean isUnknown() {
    return supertypes.isEmpty() && methods.isEmpty();
  }

  private static final class MethodCollector extends ClassVisitor {
    private final List<MethodHeader> methodHeaders = new ArrayList<>();

    MethodCollector() {
      super(Opcodes.ASM9);
    }

    @Override
    public @Nullable MethodVisitor visitMethod(
        int access, String name, String descriptor, String generics, String[] exceptions) {
      if ((access & Opcodes.ACC_BRIDGE) == 0) {
        methodHeaders.add(new MethodHeader(access, name, descriptor, null));
        return null;
      }
      // CGLIB copies the bridge flag onto methods that run the proxy's advice. Those have branches.
      return new MethodVisitor(Opcodes.ASM9) {
        private @Nullable String targetSignature;
        private boolean hasBranches;

        @Override
        public void visitMethodInsn(
            int opcode,
            String owner,
            String calledName,
            String calledDescriptor,
            boolean isInterface) {
          if (calledName.equals(name)) {
            targetSignature = MethodHeader.formatSignature(calledName, calledDescriptor);
          }
        }

        @Override
        public void visitJumpInsn(int opcode, Label label) {
          hasBranches = true;
        }

        @Override
        public void visitEnd() {
          methodHeaders.add(
              new MethodHeader(access, name, descriptor, hasBranches ? null : targetSignature));
        }
      };
    }
  }
}
