package io.inorder.intercept.method;

import io.inorder.config.Mode;
import io.inorder.delivery.PassThroughReporter;
import io.inorder.delivery.ReentrancyGuard;
import io.inorder.delivery.deferred.DeferredDelivery;
import io.inorder.instrument.Interceptor;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import org.jspecify.annotations.Nullable;

/**
 * Turns each call of one writer method into a {@link MethodCall}, and passes it to the pipeline's
 * strategy. After an internal error, the caller writes whatever is still unwritten. Thread-safe.
 */
@SuppressWarnings("ReferenceEquality") // Sentinels and factories are compared by identity.
public final class MethodInterceptor implements Interceptor {
  /** The result of resolving the method under the configuration of {@code calls}. */
  private record Resolution(
      MethodCallFactory calls, @Nullable WriterBinding binding, @Nullable PassThroughCause cause) {}

  private final WriterMethod writer;
  private final Route.Provider routes;
  private final ReentrancyGuard reentrancyGuard;
  private volatile @Nullable Resolution resolution;

  public MethodInterceptor(
      WriterMethod writer, Route.Provider routes, ReentrancyGuard reentrancyGuard) {
    this.writer = writer;
    this.routes = routes;
    this.reentrancyGuard = reentrancyGuard;
  }

  @Override
  public @Nullable Object call(@Nullable Object receiver, Object[] args) throws Throwable {
    boolean[] entered = routes.isBypassed() ? null : reentrancyGuard.enter();
    if (entered == null) {
      return PROCEED;
    }
    try {
      Object result;
      do {
        Route route = routes.getRoute();
        // Invokes here instead of returning PROCEED, or a proxy's inner call would be intercepted.
        result =
            route == null
                ? writer.invoke(receiver, args)
                : deliver(route, writer.getOwner(receiver), args);
      } while (result == DeferredDelivery.NOT_ACCEPTING);
      return result;
    } finally {
      entered[0] = false;
    }
  }

  private @Nullable Object deliver(Route route, Object owner, @Nullable Object[] args)
      throws Throwable {
    PassThroughReporter reporter = route.calls().getReporter();
    MethodCallFactory.Call call = null;
    try {
      WriterBinding binding = getBinding(route.calls(), args);
      call = binding == null ? null : route.calls().createCall(binding, owner, args);
      if (call != null) {
        return call.deliver(route.strategy());
      }
    } catch (PassThroughException e) {
      if (route.mode() != Mode.OFF) {
        reporter.recordPassThrough(writer, e.getPassThroughCause());
      }
    } catch (RuntimeException | Error exception) {
      if (call != null && call.wasThrownByWriter(exception)) {
        throw exception;
      }
      reporter.recordAgentFault(writer, exception);
      if (call != null && call.hasProgress()) {
        return call.completeAfterAgentFault();
      }
    }
    return route.calls().requiresExclusiveAccess(owner)
        ? route.deferred().invokeExclusively(owner, () -> writer.invoke(owner, args))
        : writer.invoke(owner, args);
  }

  /** Returns null until a call contains a record. */
  private @Nullable WriterBinding getBinding(MethodCallFactory calls, @Nullable Object[] args)
      throws PassThroughException {
    Resolution current = resolution;
    if (current == null || current.calls != calls) {
      current = resolveBinding(calls, args);
    }
    PassThroughException.throwIfPresent(current.cause);
    return current.binding;
  }

  private synchronized Resolution resolveBinding(MethodCallFactory calls, @Nullable Object[] args) {
    Resolution current = resolution;
    if (current == null || current.calls != calls) {
      try {
        current = new Resolution(calls, calls.createBinding(writer, args), null);
      } catch (PassThroughException e) {
        current = new Resolution(calls, null, e.getPassThroughCause());
      }
      if (current.binding != null || current.cause != null) {
        resolution = current;
      }
    }
    return current;
  }
}
