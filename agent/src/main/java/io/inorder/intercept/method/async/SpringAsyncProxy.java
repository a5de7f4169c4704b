package io.inorder.intercept.method.async;

import static io.inorder.intercept.method.async.Reflective.findMethod;
import static io.inorder.intercept.method.async.Reflective.invoke;
import static io.inorder.intercept.method.async.Reflective.loadClass;

import io.inorder.instrument.Interceptor;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A writer method of a Spring proxy that has {@code @Async} advice. The call of the proxy is an
 * enqueue. The write is the rest of the advice chain, on the executor's thread, so that a turn is
 * taken before {@code @Transactional} takes a connection, and includes its commit.
 */
public final class SpringAsyncProxy {
  /** Its method {@code invoke} must pass its argument through {@link #wrapInvocation}. */
  public static final String ASYNC_INTERCEPTOR =
      "org.springframework.aop.interceptor.AsyncExecutionInterceptor";

  private static final String ADVISED = "org.springframework.aop.framework.Advised";
  private static final ScopedValue<Object> INVOCATION = ScopedValue.newInstance();

  private static final ClassValue<List<SpringAsyncProxy>> BY_PROXY_CLASS =
      new ClassValue<>() {
        @Override
        protected List<SpringAsyncProxy> computeValue(Class<?> proxyClass) {
          return new CopyOnWriteArrayList<>();
        }
      };

  private final Method writer;
  private final Class<?> invocationType;
  private final Consumer<Object[]> onEnqueue;
  private final Interceptor interceptor;
  private volatile WeakReference<Object> asyncProxy = new WeakReference<>(null);
  private volatile WeakReference<Object> plainProxy = new WeakReference<>(null);

  private SpringAsyncProxy(
      Method writer,
      Consumer<Object[]> onEnqueue,
      Function<MethodHandle, Interceptor> interceptorFactory) {
    this.writer = writer;
    this.invocationType = loadInvocationType(writer.getDeclaringClass());
    this.onEnqueue = onEnqueue;
    try {
      var type = MethodType.methodType(Object.class, Object.class, Object[].class);
      this.interceptor =
          interceptorFactory.apply(MethodHandles.lookup().bind(this, "proceed", type));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot bind proceed", e);
    }
  }

  /**
   * Returns null unless {@code writer} is declared by a Spring proxy.
   *
   * @param interceptorFactory is given a handle that continues the current invocation
   */
  public static @Nullable SpringAsyncProxy register(
      Method writer,
      Consumer<Object[]> onEnqueue,
      Function<MethodHandle, Interceptor> interceptorFactory) {
    Class<?> proxyClass = writer.getDeclaringClass();
    if (Arrays.stream(proxyClass.getInterfaces())
        .noneMatch(type -> type.getName().equals(ADVISED))) {
      return null;
    }
    var proxy = new SpringAsyncProxy(writer, onEnqueue, interceptorFactory);
    BY_PROXY_CLASS.get(proxyClass).addFirst(proxy);
    return proxy;
  }

  /** Returns an invocation that takes a turn, or null if {@code invocation} is not a writer's. */
  public static @Nullable Object wrapInvocation(Object invocation) {
    Class<?> type = loadInvocationType(invocation.getClass());
    if (!type.isInstance(invocation)) {
      return null;
    }
    var method = (Method) invoke(findMethod(type, "getMethod"), invocation);
    for (SpringAsyncProxy proxy :
        BY_PROXY_CLASS.get(invoke(findMethod(type, "getProxy"), invocation).getClass())) {
      if (proxy.writer.getName().equals(method.getName())
          && Arrays.equals(proxy.writer.getParameterTypes(), method.getParameterTypes())) {
        return proxy.createInvocation(invocation);
      }
    }
    return null;
  }

  public boolean hasAsyncAdvice(Object proxy) {
    if (asyncProxy.refersTo(proxy) || plainProxy.refersTo(proxy)) {
      return asyncProxy.refersTo(proxy);
    }
    ClassLoader loader = invocationType.getClassLoader();
    Method getAdvice =
        findMethod(loadClass("org.springframework.aop.Advisor", loader), "getAdvice");
    Class<?> asyncAdvice = loadClass(ASYNC_INTERCEPTOR, loader);
    for (Object advisor :
        (Object[]) invoke(findMethod(loadClass(ADVISED, loader), "getAdvisors"), proxy)) {
      if (asyncAdvice.isInstance(invoke(getAdvice, advisor))) {
        asyncProxy = new WeakReference<>(proxy);
        return true;
      }
    }
    plainProxy = new WeakReference<>(proxy);
    return false;
  }

  private static Class<?> loadInvocationType(Class<?> neighbor) {
    return loadClass("org.springframework.aop.ProxyMethodInvocation", neighbor.getClassLoader());
  }

  private Object createInvocation(Object invocation) {
    var args = (Object[]) invoke(findMethod(invocationType, "getArguments"), invocation);
    onEnqueue.accept(args);
    return Proxy.newProxyInstance(
        invocationType.getClassLoader(),
        new Class<?>[] {invocationType},
        (_, method, methodArgs) ->
            method.getName().equals("proceed")
                ? ScopedValue.where(INVOCATION, invocation).call(() -> intercept(invocation, args))
                : invokeUnwrapped(method, invocation, methodArgs));
  }

  @SuppressWarnings("ReferenceEquality") // PROCEED is a sentinel.
  private @Nullable Object intercept(Object invocation, Object[] args) throws Throwable {
    Object target = invoke(findMethod(invocationType, "getThis"), invocation);
    Object result = interceptor.call(target, args.clone());
    return result == Interceptor.PROCEED ? proceed(target, args) : result;
  }

  /** Without a current invocation, as for records of an earlier run, calls the target directly. */
  private @Nullable Object proceed(@Nullable Object target, Object[] args) throws Throwable {
    if (!INVOCATION.isBound()) {
      Method method =
          findMethod(
              Objects.requireNonNull(target).getClass(),
              writer.getName(),
              writer.getParameterTypes());
      method.setAccessible(true);
      return invokeUnwrapped(method, target, args);
    }
    invokeUnwrapped(
        findMethod(invocationType, "setArguments", Object[].class),
        INVOCATION.get(),
        new Object[] {args});
    return invokeUnwrapped(findMethod(invocationType, "proceed"), INVOCATION.get(), null);
  }

  private static @Nullable Object invokeUnwrapped(
      Method method, Object receiver, Object @Nullable [] args) throws Throwable {
    try {
      return method.invoke(receiver, args);
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }
}
