package io.inorder.runtime;

import io.inorder.delivery.deferred.DeferredEnvironment;
import io.inorder.intercept.method.MethodInstrumentation;
import io.inorder.sequence.SequenceGenerator;

/** The services that a {@link Pipeline} requires of the agent. Thread-safe. */
interface AgentServices extends DeferredEnvironment, MethodInstrumentation {
  SequenceGenerator getSequences();

  /** Returns the heap that one pipeline may use for buffered records. */
  long getHeapBudgetBytes();

  /** Initializes the serialization of {@code recordType} on a background thread. */
  void warmUpCodec(Class<?> recordType);

  /** Lets waiting calls go when a bounded queue fills up. Cheap when repeated. */
  void monitorBackpressure();
}
