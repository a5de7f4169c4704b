package io.inorder.intercept.method;

import static java.util.Objects.requireNonNull;

import io.inorder.intercept.method.eligibility.ResourceFinder;
import io.inorder.intercept.method.eligibility.TransactionDetector;
import io.inorder.record.ObjectGraph.Node;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tracks the resources of receivers with buffered records, such as connections. Thread-safe. */
public final class ResourceWatcher {
  private final ReceiverRegistry receivers;
  private final MethodSinkResolver sinks;
  private final MethodInstrumentation instrumentation;

  ResourceWatcher(
      ReceiverRegistry receivers, MethodSinkResolver sinks, MethodInstrumentation instrumentation) {
    this.receivers = receivers;
    this.sinks = sinks;
    this.instrumentation = instrumentation;
  }

  /** Makes closing or flushing {@code owner} or its resources start a drain. */
  void watchReceiver(
      ReceiverReference receiver,
      Object owner,
      WriterBinding binding,
      TransactionDetector transactions) {
    if (!(owner instanceof Class)) {
      instrumentation.instrumentDrainMethods(owner.getClass());
    }
    List<Node> nodes = ResourceFinder.findResources(owner, binding.getWriter().method());
    transactions.watchResources(owner, nodes);
    List<Object> resources = new ArrayList<>(nodes.stream().map(Node::value).toList());
    resources.addAll(transactions.getConnections());
    for (Object resource : resources) {
      receivers.addResource(receiver, resource);
      instrumentation.instrumentDrainMethods(resource.getClass());
    }
    receiver.resourcesWatched = true;
  }

  /** Returns the receiver to drain before {@code closing} is closed or flushed, or null if none. */
  public @Nullable Integer findAffectedReceiver(Object closing) {
    return receivers.findAffectedReceiver(closing);
  }

  /** Returns the detectors of the writers that retain {@code connection}. */
  public List<TransactionDetector> findDetectors(Object connection, boolean autoCommit) {
    List<TransactionDetector> detectors = new ArrayList<>();
    for (WriterBinding binding : sinks.listBindings()) {
      TransactionDetector detector =
          requireNonNull(binding.getDeferral()).policy().getTransactionDetector();
      if (!autoCommit && detector.retainsConnections() && !detector.isWatching(connection)) {
        receivers.getLiveOwners().forEach(detector::updateConnections);
      }
      if (detector.isWatching(connection)) {
        detectors.add(detector);
      }
    }
    return detectors;
  }
}
