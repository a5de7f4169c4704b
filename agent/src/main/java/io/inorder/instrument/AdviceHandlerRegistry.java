package io.inorder.instrument;

import io.inorder.jvm.ModuleAccess;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.commons.ClassRemapper;
import net.bytebuddy.jar.asm.commons.SimpleRemapper;

/**
 * Owns the copy of {@link Bridge} in {@code java.lang}. Extending the boot class path instead would
 * disable class data sharing and make the JVM print a warning.
 */
final class AdviceHandlerRegistry {
  private static final String TEMPLATE = "io/inorder/instrument/Bridge";
  private static final String BRIDGE = Bridge.DEFINED_AS.replace('.', '/');

  private static final Field HANDLERS_FIELD;
  private static final Field PROBING_FIELD;

  private static final List<AdviceHandler> HANDLERS = new ArrayList<>();

  static {
    try {
      ModuleAccess.openPackage(Object.class);
      Class<?> bridge =
          MethodHandles.privateLookupIn(Object.class, MethodHandles.lookup())
              .defineClass(readRemappedClassFile(Bridge.class));
      HANDLERS_FIELD = bridge.getField("handlers");
      PROBING_FIELD = bridge.getField("probing");
    } catch (IOException | ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot define " + BRIDGE, e);
    }
  }

  private AdviceHandlerRegistry() {}

  /**
   * Returns the class file of {@code type}, with references to {@link Bridge} remapped to the copy.
   */
  static byte[] readRemappedClassFile(Class<?> type) throws IOException {
    ClassWriter renamed = new ClassWriter(0);
    new ClassReader(ClassHeaders.readClassFile(type.getClassLoader(), Types.toInternalName(type)))
        .accept(new ClassRemapper(renamed, new SimpleRemapper(Opcodes.ASM9, TEMPLATE, BRIDGE)), 0);
    return renamed.toByteArray();
  }

  /** Returns the index by which instrumented code calls {@code handler}. */
  static synchronized int registerHandler(AdviceHandler handler) {
    HANDLERS.add(handler);
    setField(HANDLERS_FIELD, HANDLERS.toArray());
    return HANDLERS.size() - 1;
  }

  /** Replaces a handler with a no-op, for frames that still run the instrumented code. */
  static synchronized void disableHandler(int index) {
    HANDLERS.set(index, (_, _) -> null);
    setField(HANDLERS_FIELD, HANDLERS.toArray());
  }

  static void setProbing(boolean probing) {
    setField(PROBING_FIELD, probing);
  }

  private static void setField(Field field, Object value) {
    try {
      field.set(null, value);
    } catch (IllegalAccessException e) {
      throw new LinkageError(BRIDGE, e);
    }
  }
}
