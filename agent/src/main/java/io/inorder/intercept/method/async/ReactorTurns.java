package io.inorder.intercept.method.async;

import static io.inorder.intercept.method.async.Reflective.findMethod;
import static io.inorder.intercept.method.async.Reflective.invoke;
import static io.inorder.intercept.method.async.Reflective.loadClass;

import io.inorder.delivery.CallerThreadDelivery;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.WriteTurn;
import java.lang.reflect.Method;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives each subscription to a writer's {@code Mono} or {@code Flux} a turn, until it terminates. A
 * thread that may block waits for the turn, and so keeps its context. On an event loop the
 * subscription is delayed instead, and continues on Reactor's parallel scheduler.
 */
public final class ReactorTurns {
  private static final String MONO = "reactor.core.publisher.Mono";
  private static final String FLUX = "reactor.core.publisher.Flux";

  private static final ClassValue<ReactorTurns> BY_BASE_TYPE =
      new ClassValue<>() {
        @Override
        protected ReactorTurns computeValue(Class<?> baseType) {
          return new ReactorTurns(baseType);
        }
      };

  private final Method deferContextual;
  private final Method contextWrite;
  private final Method delaySubscription;
  private final Method doOnError;
  private final Method doOnTerminate;
  private final Method doOnCancel;
  private final Method fromFuture;
  private final Method publishOn;
  private final Method getParallelScheduler;
  private final Method hasKey;
  private final Method put;

  private ReactorTurns(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    Class<?> mono = loadClass(MONO, loader);
    deferContextual = findMethod(type, "deferContextual", Function.class);
    contextWrite = findMethod(type, "contextWrite", Function.class);
    delaySubscription =
        findMethod(type, "delaySubscription", loadClass("org.reactivestreams.Publisher", loader));
    doOnError = findMethod(type, "doOnError", Consumer.class);
    doOnTerminate = findMethod(type, "doOnTerminate", Runnable.class);
    doOnCancel = findMethod(type, "doOnCancel", Runnable.class);
    fromFuture = findMethod(mono, "fromFuture", CompletableFuture.class);
    publishOn =
        findMethod(mono, "publishOn", loadClass("reactor.core.scheduler.Scheduler", loader));
    getParallelScheduler =
        findMethod(loadClass("reactor.core.scheduler.Schedulers", loader), "parallel");
    hasKey =
        findMethod(loadClass("reactor.util.context.ContextView", loader), "hasKey", Object.class);
    put =
        findMethod(
            loadClass("reactor.util.context.Context", loader), "put", Object.class, Object.class);
  }

  public static boolean isReactorType(Class<?> type) {
    return findBaseType(type) != null;
  }

  /** Returns a publisher of the same base type as {@code source}, with the same signals. */
  public static Object orderSubscriptions(
      Object source, WriteCall call, CallerThreadDelivery delivery) {
    ReactorTurns reactor =
        BY_BASE_TYPE.get(Objects.requireNonNull(findBaseType(source.getClass())));
    // A proxy such as Spring's for transactions calls the writer again, within the subscription.
    Function<Object, Object> onSubscribe =
        context ->
            (Boolean) invoke(reactor.hasKey, context, delivery)
                ? source
                : reactor.takeTurn(source, call, delivery);
    return invoke(reactor.deferContextual, null, onSubscribe);
  }

  private static @Nullable Class<?> findBaseType(Class<?> type) {
    Class<?> base = type;
    while (base != null && !base.getName().equals(MONO) && !base.getName().equals(FLUX)) {
      base = base.getSuperclass();
    }
    return base;
  }

  private Object takeTurn(Object source, WriteCall call, CallerThreadDelivery delivery) {
    var started = new CompletableFuture<Boolean>();
    WriteTurn turn;
    if (EventLoops.isCurrentThread()) {
      turn = delivery.submit(call, () -> started.complete(true));
    } else {
      turn = delivery.acquire(call, null);
      turn.detach(null);
      started.complete(true);
    }
    Object publisher =
        invoke(
            contextWrite,
            source,
            (Function<Object, Object>) context -> invoke(put, context, delivery, true));
    if (!started.isDone()) {
      Object signal =
          invoke(publishOn, invoke(fromFuture, null, started), invoke(getParallelScheduler, null));
      publisher = invoke(delaySubscription, publisher, signal);
    }
    // These run before the subscriber sees the signal, and so before it calls the writer again.
    publisher = invoke(doOnError, publisher, (Consumer<Throwable>) _ -> turn.release(false));
    publisher = invoke(doOnTerminate, publisher, (Runnable) () -> turn.release(true));
    return invoke(
        doOnCancel,
        publisher,
        (Runnable) () -> turn.release(started.isDone() && !started.isCancelled()));
  }
}
