package io.inorder.intercept.method.eligibility;

import io.inorder.jvm.ModuleAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.Reference;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Reads the current thread's thread-locals without initializing them, as {@code get} would. */
final class ThreadLocalAccessor {
  private static final MethodHandle GET_MAP;
  private static final MethodHandle GET_ENTRY;
  private static final MethodHandle GET_VALUE;
  private static final MethodHandle GET_TABLE;
  private static final MethodHandle INITIAL_VALUE_OF;

  static {
    try {
      ModuleAccess.openPackage(ThreadLocal.class);
      Class<?> map = Class.forName("java.lang.ThreadLocal$ThreadLocalMap");
      Class<?> entry = Class.forName(map.getName() + "$Entry");
      var lookup = MethodHandles.privateLookupIn(ThreadLocal.class, MethodHandles.lookup());
      GET_MAP =
          eraseTypes(
              lookup.findVirtual(
                  ThreadLocal.class, "getMap", MethodType.methodType(map, Thread.class)));
      GET_ENTRY =
          eraseTypes(
              lookup.findVirtual(map, "getEntry", MethodType.methodType(entry, ThreadLocal.class)));
      GET_VALUE = eraseTypes(lookup.findGetter(entry, "value", Object.class));
      GET_TABLE = eraseTypes(lookup.findGetter(map, "table", entry.arrayType()));
      INITIAL_VALUE_OF =
          eraseTypes(
              lookup.findVirtual(
                  ThreadLocal.class, "initialValue", MethodType.methodType(Object.class)));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JVM keeps thread-locals in an unknown way", e);
    }
  }

  private static final ThreadLocal<?> PLAIN_SELECTOR = new ThreadLocal<>();
  private static final ThreadLocal<?> INHERITABLE_SELECTOR = new InheritableThreadLocal<>();

  private ThreadLocalAccessor() {}

  private static MethodHandle eraseTypes(MethodHandle handle) {
    return handle.asType(handle.type().generic());
  }

  /** Returns the current value, or null if none is set. */
  static @Nullable Object peek(ThreadLocal<?> local) {
    try {
      Object map = GET_MAP.invokeExact((Object) local, (Object) Thread.currentThread());
      Object entry = map == null ? null : GET_ENTRY.invokeExact(map, (Object) local);
      return entry == null ? null : GET_VALUE.invokeExact(entry);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs the initializer of {@code local} without storing its value. Returns null if it throws. */
  static @Nullable Object initialValue(ThreadLocal<?> local) {
    try {
      return INITIAL_VALUE_OF.invokeExact((Object) local);
    } catch (Throwable e) {
      return null;
    }
  }

  /** Returns all thread-locals that have a non-null value. */
  static IdentityHashMap<ThreadLocal<?>, Object> getAllValues() {
    var values = new IdentityHashMap<ThreadLocal<?>, Object>();
    try {
      for (Object mapSelector : new Object[] {PLAIN_SELECTOR, INHERITABLE_SELECTOR}) {
        Object map = GET_MAP.invokeExact(mapSelector, (Object) Thread.currentThread());
        Object table = map == null ? new Object[0] : GET_TABLE.invokeExact(map);
        for (Object entry : (Object[]) table) {
          Object value = entry == null ? null : GET_VALUE.invokeExact(entry);
          if (value != null && ((Reference<?>) entry).get() instanceof ThreadLocal<?> local) {
            values.put(local, value);
          }
        }
      }
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
    return values;
  }
}
