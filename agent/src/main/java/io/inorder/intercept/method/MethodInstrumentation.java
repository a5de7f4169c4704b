package io.inorder.intercept.method;

import io.inorder.instrument.ProbeListener;

/** The instrumentation that the delivery of a method installs on demand. Thread-safe. */
public interface MethodInstrumentation {
  /** Installs the advice for {@link #startProbe}, or throws if that is impossible. */
  void prepareProbe();

  /** Reports the current thread's events to {@code listener} until {@link #stopProbe}. */
  void startProbe(ProbeListener listener);

  void stopProbe();

  /** Makes the close and flush methods of {@code type} start a drain. Cheap when repeated. */
  void instrumentDrainMethods(Class<?> type);

  /** Lets a Spring {@code @Async} invocation take its turn. Cheap when repeated. */
  void instrumentAsyncInvocations();
}
