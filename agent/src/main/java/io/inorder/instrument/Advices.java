package io.inorder.instrument;

import static net.bytebuddy.implementation.bytecode.assign.Assigner.Typing.DYNAMIC;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import net.bytebuddy.asm.Advice;
import org.jspecify.annotations.Nullable;

/** The code that is inlined into instrumented methods. It only calls an {@link AdviceHandler}. */
// Byte Buddy calls these methods and reads their assignments to parameters.
@SuppressWarnings({"UnusedMethod", "UnusedVariable"})
final class Advices {
  private Advices() {}

  /** Bound to the index of the method's handler. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface HandlerIndex {}

  /**
   * The handler may throw to the caller, or return a one-element array, whose element the method
   * returns without running its body. A static method's subject is its class.
   */
  static final class Intercept {
    private Intercept() {}

    @Advice.OnMethodEnter(skipOn = Advice.OnNonDefaultValue.class)
    static @Nullable Object enter(
        @HandlerIndex int handlerIndex,
        @Advice.Origin Class<?> type,
        @Advice.This(optional = true) @Nullable Object receiver,
        @Advice.AllArguments Object[] args) {
      return Bridge.enter(handlerIndex, receiver == null ? type : receiver, args);
    }

    @Advice.OnMethodExit
    static void exit(
        @Advice.Enter @Nullable Object returnValueHolder,
        @Advice.Return(readOnly = false, typing = DYNAMIC) @Nullable Object result) {
      if (returnValueHolder != null) {
        result = ((Object[]) returnValueHolder)[0];
      }
    }
  }

  /** The handler may return a consumer, which runs when the method returns or throws. */
  static final class Around {
    private Around() {}

    @Advice.OnMethodEnter(suppress = Throwable.class)
    static @Nullable Object enter(
        @HandlerIndex int handlerIndex,
        @Advice.This(optional = true) @Nullable Object receiver,
        @Advice.AllArguments Object[] args) {
      return Bridge.enter(handlerIndex, receiver, args);
    }

    @Advice.OnMethodExit(onThrowable = Throwable.class, suppress = Throwable.class)
    static void exit(@Advice.Enter @Nullable Object onExit) {
      Bridge.exit(onExit, null);
    }
  }

  /** The subject is the first argument. The handler may return a replacement for it. */
  static final class Replace {
    private Replace() {}

    @Advice.OnMethodEnter(suppress = Throwable.class)
    static void enter(
        @HandlerIndex int handlerIndex,
        @Advice.Argument(value = 0, readOnly = false, typing = DYNAMIC)
            @Nullable Object firstArgument) {
      Object replacement = Bridge.enter(handlerIndex, firstArgument, Bridge.NO_ARGUMENTS);
      if (replacement != null) {
        firstArgument = replacement;
      }
    }
  }

  /** For frequently called JDK methods: costs one static read unless a probe is running. */
  static final class ProbeAdvice {
    private ProbeAdvice() {}

    @Advice.OnMethodEnter(suppress = Throwable.class)
    static void enter(
        @HandlerIndex int handlerIndex,
        @Advice.This(optional = true) @Nullable Object receiver,
        @Advice.AllArguments Object[] args) {
      if (Bridge.probing) {
        Bridge.enter(handlerIndex, receiver, args);
      }
    }
  }

  /**
   * The subject is the class. The handler may replace arguments, and return a consumer of the new
   * instance.
   */
  static final class Construct {
    private Construct() {}

    @Advice.OnMethodEnter(suppress = Throwable.class)
    static @Nullable Object enter(
        @HandlerIndex int handlerIndex,
        @Advice.Origin Class<?> type,
        @Advice.AllArguments(readOnly = false, typing = DYNAMIC) Object[] args) {
      Object[] replaced = args;
      Object onExit = Bridge.enter(handlerIndex, type, replaced);
      args = replaced;
      return onExit;
    }

    @Advice.OnMethodExit(suppress = Throwable.class)
    static void exit(@Advice.Enter @Nullable Object onExit, @Advice.This Object instance) {
      Bridge.exit(onExit, instance);
    }
  }
}
