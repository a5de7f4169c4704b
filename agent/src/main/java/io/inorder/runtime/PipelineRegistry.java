package io.inorder.runtime;

import static java.util.Objects.requireNonNull;

import io.inorder.delivery.deferred.buffer.BufferSettings;
import io.inorder.instrument.InstrumentationCallbacks;
import io.inorder.instrument.Interceptor;
import io.inorder.jvm.BestEffort;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds every pipeline configured in this JVM, and dispatches instrumentation callbacks to them. A
 * pipeline that is removed from the configuration is switched off and retained. Thread-safe.
 */
final class PipelineRegistry implements InstrumentationCallbacks {
  private final Map<String, Pipeline> byName = new ConcurrentHashMap<>();
  private final Runnable afterExit;

  PipelineRegistry(Runnable afterExit) {
    this.afterExit = afterExit;
  }

  Map<String, Pipeline> getAllByName() {
    return byName;
  }

  Pipeline get(String name) {
    return requireNonNull(byName.get(name), name);
  }

  @Override
  public Interceptor createWriterInterceptor(
      String pipeline, Method method, MethodHandle originalMethod) {
    return get(pipeline).createInterceptor(method, originalMethod);
  }

  @Override
  public Consumer<Object[]> createEnqueueListener(String pipeline) {
    return get(pipeline)::onEnqueue;
  }

  @Override
  public Object onDrainStart(@Nullable String pipeline, @Nullable Object receiver) {
    boolean applicationCloses = pipeline == null && receiver == null;
    return drainAll(
        pipeline == null ? byName.values() : List.of(get(pipeline)),
        target -> target.startDrain(receiver, applicationCloses));
  }

  /** Starts all drains before awaiting any, because one pipeline's writer may call another's. */
  private static List<Pipeline.DrainHandle> drainAll(
      Collection<Pipeline> pipelines, Function<Pipeline, Pipeline.@Nullable DrainHandle> start) {
    List<Pipeline.DrainHandle> started = new ArrayList<>();
    for (Pipeline pipeline : pipelines) {
      Pipeline.DrainHandle handle = start.apply(pipeline);
      if (handle != null) {
        started.add(handle);
      }
    }
    for (Pipeline.DrainHandle handle : started) {
      BestEffort.run("drain a pipeline", handle::await);
    }
    return started;
  }

  @Override
  public void onDrainEnd(@Nullable Object token) {
    for (Object handle : (List<?>) requireNonNull(token)) {
      ((Pipeline.DrainHandle) handle).end();
    }
  }

  @Override
  public void shutdown() {
    long deadlineNanos = System.nanoTime() + BufferSettings.STALL_TIMEOUT_NANOS;
    drainAll(byName.values(), target -> target.startExit(deadlineNanos));
    byName.values().forEach(Pipeline::finishExit);
    afterExit.run();
  }

  @Override
  public void onSetAutoCommit(Object connection, boolean autoCommit) {
    for (Pipeline pipeline : byName.values()) {
      pipeline.beforeAutoCommitChange(connection, autoCommit);
    }
  }
}
