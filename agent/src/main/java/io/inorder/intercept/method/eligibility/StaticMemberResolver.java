package io.inorder.intercept.method.eligibility;

import io.inorder.config.MemberRef;
import io.inorder.jvm.ModuleAccess;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Resolves the static members that the configuration names. */
final class StaticMemberResolver {
  private StaticMemberResolver() {}

  static @Nullable Object readConstant(MemberRef member, ClassLoader loader)
      throws ReflectiveOperationException {
    Class<?> owner = Class.forName(member.type(), true, loader);
    return ModuleAccess.makeAccessible(owner.getDeclaredField(member.name())).get(null);
  }

  static Method findFactoryMethod(MemberRef member, ClassLoader loader)
      throws ReflectiveOperationException {
    Class<?> owner = Class.forName(member.type(), true, loader);
    return ModuleAccess.makeAccessible(owner.getDeclaredMethod(member.name()));
  }
}
