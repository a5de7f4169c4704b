package io.inorder.intercept.method;

import io.inorder.delivery.ReentrancyGuard;
import io.inorder.instrument.Interceptor;
import io.inorder.intercept.method.async.SpringAsyncProxy;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Creates the interceptor of each instrumented writer method of a pipeline. */
public final class WriterInterceptors {
  private final Route.Provider routes;
  private final ReentrancyGuard reentrancyGuard;
  private final Consumer<Object[]> onEnqueue;
  private final MethodInstrumentation instrumentation;

  public WriterInterceptors(
      Route.Provider routes,
      ReentrancyGuard reentrancyGuard,
      Consumer<Object[]> onEnqueue,
      MethodInstrumentation instrumentation) {
    this.routes = routes;
    this.reentrancyGuard = reentrancyGuard;
    this.onEnqueue = onEnqueue;
    this.instrumentation = instrumentation;
  }

  public Interceptor createInterceptor(Method method, MethodHandle originalMethod) {
    Interceptor direct =
        new MethodInterceptor(new WriterMethod(method, originalMethod), routes, reentrancyGuard);
    SpringAsyncProxy proxy =
        SpringAsyncProxy.register(
            method,
            onEnqueue,
            proceed ->
                new MethodInterceptor(
                    new WriterMethod(method, proceed), new UndeferredRoutes(), reentrancyGuard));
    if (proxy == null) {
      return direct;
    }
    return (receiver, args) -> {
      if (receiver == null || !proxy.hasAsyncAdvice(receiver)) {
        return direct.call(receiver, args);
      }
      instrumentation.instrumentAsyncInvocations();
      return Interceptor.PROCEED;
    };
  }

  /** An advice chain can be continued only once, so deferred delivery intercepts its target. */
  private final class UndeferredRoutes implements Route.Provider {
    @Override
    public boolean isBypassed() {
      return routes.isBypassed() || getRoute() == null;
    }

    @Override
    public @Nullable Route getRoute() {
      Route route = routes.getRoute();
      return route == null || route.strategy().equals(route.deferred()) ? null : route;
    }
  }
}
