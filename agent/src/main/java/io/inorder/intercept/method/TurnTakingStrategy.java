package io.inorder.intercept.method;

import io.inorder.config.Mode;
import io.inorder.delivery.CallerThreadDelivery;
import io.inorder.delivery.DeliveryStrategy;
import io.inorder.delivery.WriteCall;
import io.inorder.delivery.WriteTurn;
import io.inorder.intercept.method.async.EventLoops;
import io.inorder.intercept.method.async.FutureTurns;
import io.inorder.intercept.method.async.ReactorTurns;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughReason;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs each method call whole, in a turn that lasts until its write is complete: at the return, at
 * the completion of a returned future or publisher, or at the end of the caller's transaction.
 */
public final class TurnTakingStrategy implements DeliveryStrategy<WriteCall> {
  private static final Pattern OTHER_LAZY_TYPE =
      Pattern.compile(
          "io\\.reactivex\\..*|io\\.smallrye\\.mutiny\\..*|kotlinx\\.coroutines\\..*|.*\\.(Flow\\$|reactivestreams\\.)Publisher");

  private static final PassThroughCause UNKNOWN_COMPLETION =
      new PassThroughCause(
          PassThroughReason.ASYNCHRONOUS,
          "its result does not show when the write is complete; name a method that returns after the write, or returns a Future, CompletionStage, Mono or Flux");

  private static final ClassValue<Boolean> IS_LAZY =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          return ReactorTurns.isReactorType(type)
              || OTHER_LAZY_TYPE.matcher(type.getName()).matches();
        }
      };

  private final CallerThreadDelivery delivery;
  private final Mode mode;

  /** Except in {@code observe}, a batch is sorted where its caller cannot tell. */
  public TurnTakingStrategy(CallerThreadDelivery delivery, Mode mode) {
    this.delivery = delivery;
    this.mode = mode;
  }

  @Override
  public @Nullable Object deliver(WriteCall writeCall) throws Throwable {
    var methodCall = (MethodCall) writeCall;
    var call = new WholeCall(methodCall, mode);
    if (IS_LAZY.get(methodCall.binding.getWriter().method().getReturnType())) {
      return orderSubscriptions(call.invoke(), call, methodCall);
    }
    WriteTurn turn =
        EventLoops.isCurrentThread()
            ? startWithoutWaiting(call)
            : delivery.acquire(call, methodCall.owner);
    boolean handedOver = false;
    boolean written = false;
    try {
      Object result;
      try {
        result = call.invoke();
      } finally {
        turn.onCallExit();
      }
      written = true;
      handedOver =
          FutureTurns.releaseOnCompletion(result, turn) || call.releaseAfterTransaction(turn);
      return result;
    } finally {
      if (!handedOver) {
        turn.release(written);
      }
    }
  }

  private WriteTurn startWithoutWaiting(WriteCall call) {
    WriteTurn turn = delivery.submit(call, () -> {});
    turn.cancelWait();
    return turn;
  }

  private @Nullable Object orderSubscriptions(
      @Nullable Object publisher, WriteCall call, MethodCall methodCall) {
    if (publisher != null && ReactorTurns.isReactorType(publisher.getClass())) {
      return ReactorTurns.orderSubscriptions(publisher, call, delivery);
    }
    methodCall.onPassThrough(UNKNOWN_COMPLETION);
    return publisher;
  }
}
