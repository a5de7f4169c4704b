package io.inorder.intercept.method;

import io.inorder.config.Mode;
import io.inorder.delivery.DeliveryStrategy;
import io.inorder.delivery.deferred.DeferrableCall;
import io.inorder.delivery.deferred.DeferredDelivery;
import org.jspecify.annotations.Nullable;

/** What handles a writer's calls under one mode and configuration. */
public record Route(
    Mode mode,
    MethodCallFactory calls,
    DeliveryStrategy<? super DeferrableCall> strategy,
    DeferredDelivery deferred) {

  /** Supplies a pipeline's current route. Thread-safe. */
  public interface Provider {
    /** Whether calls can run without interception. Must be cheap. */
    boolean isBypassed();

    /** Returns null if no writer is configured. May block until a reload has taken effect. */
    @Nullable Route getRoute();
  }
}
