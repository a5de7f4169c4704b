package io.inorder.it.compatibility;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/**
 * Adds an offset to one class's file version, as in {@code java/lang/Thread,100}. A JVM rejects
 * versions newer than its own, so one instance before the agent raises the version and one after it
 * restores it.
 */
public final class VersionShiftAgent {
  private static final int MAJOR_VERSION_LOW_BYTE = 7;

  public static void premain(String argument, Instrumentation instrumentation)
      throws ClassNotFoundException {
    String[] classAndShift = argument.split(",", 2);
    byte shift = Byte.parseByte(classAndShift[1]);
    // Loaded now, since a class that the JVM loads before the second of these agents stays shifted.
    Class.forName(classAndShift[0].replace('/', '.'), false, ClassLoader.getSystemClassLoader());
    instrumentation.addTransformer(
        new ClassFileTransformer() {
          @Override
          public byte[] transform(
              ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
            if (!classAndShift[0].equals(name)) {
              return null;
            }
            byte[] shifted = file.clone();
            shifted[MAJOR_VERSION_LOW_BYTE] += shift;
            return shifted;
          }
        },
        true);
  }
}
