package io.inorder.instrument;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Called by instrumented methods, on the application's threads. Only an exception from an {@link
 * Interceptor} reaches the application; any other is logged and suppressed.
 */
public interface InstrumentationCallbacks {
  /**
   * Called once per pipeline and instrumented writer method, at its first call.
   *
   * @param originalMethod of type {@code (Object receiver, Object[] args)Object}; invokes the
   *     declaring class's implementation, which enters the interceptor again
   */
  Interceptor createWriterInterceptor(String pipeline, Method method, MethodHandle originalMethod);

  /**
   * Called once per pipeline with enqueue methods. The listener receives the arguments of each call
   * on entry, once even if a proxy or an override delegates them unchanged.
   */
  Consumer<Object[]> createEnqueueListener(String pipeline);

  /**
   * Called on entry to a method before which buffered records must be written: a pipeline's {@code
   * drain-on} ({@code receiver} is null), one passed to {@link Instrumenter#drainOn} ({@code
   * pipeline} is null), or the closing of a Spring context or Hikari pool (both are null). Calls
   * may nest.
   *
   * @return a token for {@link #onDrainEnd}
   */
  @Nullable Object onDrainStart(@Nullable String pipeline, @Nullable Object receiver);

  /** Called when the method of {@link #onDrainStart} returns or throws. */
  void onDrainEnd(@Nullable Object token);

  /** Called once when the JVM exits; before any shutdown hook if a writer was ever called. */
  void shutdown();

  /**
   * Called on entry to {@code setAutoCommit}, of a pool's wrapper or of the driver's connection.
   */
  void onSetAutoCommit(Object connection, boolean autoCommit);
}
