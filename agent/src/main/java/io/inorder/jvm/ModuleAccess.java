package io.inorder.jvm;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Opens packages to the agent only, so that the application gains no additional access. */
public final class ModuleAccess {
  private static volatile @Nullable Instrumentation instrumentation;

  private ModuleAccess() {}

  /** Enables {@link #openPackage}. */
  public static void setInstrumentation(Instrumentation instrumentation) {
    ModuleAccess.instrumentation = instrumentation;
  }

  /** Returns {@code member}, after opening its package if necessary. */
  public static <T extends AccessibleObject & Member> T makeAccessible(T member) {
    openPackage(member.getDeclaringClass());
    member.setAccessible(true);
    return member;
  }

  /** Like {@link #makeAccessible}, but returns false instead of throwing. */
  public static boolean tryMakeAccessible(Field field) {
    openPackage(field.getDeclaringClass());
    return field.trySetAccessible();
  }

  /** Returns the value of {@code field}, which must already be accessible. */
  public static @Nullable Object readField(Field field, @Nullable Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot read the accessible field " + field, e);
    }
  }

  /** Lets the agent reflect on every member of {@code type}'s package. A no-op outside an agent. */
  public static void openPackage(Class<?> type) {
    Instrumentation current = instrumentation;
    Module agent = ModuleAccess.class.getModule();
    String name = type.getPackageName();
    if (current != null && !type.getModule().isOpen(name, agent)) {
      current.redefineModule(
          type.getModule(), Set.of(), Map.of(), Map.of(name, Set.of(agent)), Set.of(), Map.of());
    }
  }
}
