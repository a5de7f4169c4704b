package io.inorder.instrument;

import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The only class that instrumented code links against. {@link AdviceHandlerRegistry} defines a
 * renamed copy in {@code java.lang}, which is visible to every loader and module, so this class may
 * use JDK types only.
 */
public final class Bridge {
  public static final String DEFINED_AS = "java.lang.InorderBridge";

  /** Whether any thread runs a probe. Not volatile: only the thread that set it must see it. */
  public static boolean probing;

  /** Every {@link AdviceHandler}, at the index that is compiled into its method. */
  public static volatile Object[] handlers = {};

  @SuppressWarnings("MutablePublicArray") // It is empty.
  public static final Object[] NO_ARGUMENTS = {};

  private Bridge() {}

  /** Calls the handler at {@code handlerIndex}. */
  @SuppressWarnings("unchecked")
  public static @Nullable Object enter(int handlerIndex, @Nullable Object subject, Object[] args) {
    return ((BiFunction<@Nullable Object, Object[], @Nullable Object>) handlers[handlerIndex])
        .apply(subject, args);
  }

  /** Runs the consumer {@code onExit} that {@link #enter} returned, if any. */
  @SuppressWarnings("unchecked")
  public static void exit(@Nullable Object onExit, @Nullable Object instance) {
    if (onExit != null) {
      ((Consumer<@Nullable Object>) onExit).accept(instance);
    }
  }
}
