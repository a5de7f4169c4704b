package io.inorder.instrument;

import java.util.Arrays;
import java.util.List;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * A method as its class file declares it.
 *
 * @param bridgeTarget for a compiler-generated bridge method, the {@link #getSignature signature}
 *     that it calls
 */
record MethodHeader(int access, String name, String descriptor, @Nullable String bridgeTarget) {
  /**
   * Returns the name and parameter types, without the return type, which an override may change.
   */
  static String formatSignature(String name, String descriptor) {
    return name + descriptor.substring(0, descriptor.indexOf(')') + 1);
  }

  String getSignature() {
    return formatSignature(name, descriptor);
  }

  List<String> getParameterTypes() {
    return Arrays.stream(Type.getArgumentTypes(descriptor)).map(Type::getClassName).toList();
  }

  boolean hasOwnBody() {
    return (access & (Opcodes.ACC_ABSTRACT | Opcodes.ACC_NATIVE)) == 0 && bridgeTarget == null;
  }

  boolean isStatic() {
    return (access & Opcodes.ACC_STATIC) != 0;
  }

  boolean isPrivate() {
    return (access & Opcodes.ACC_PRIVATE) != 0;
  }

  /** Returns the method in the syntax of the configuration file. */
  String formatReference(String className) {
    return className + "#" + name + "(" + String.join(", ", getParameterTypes()) + ")";
  }
}
