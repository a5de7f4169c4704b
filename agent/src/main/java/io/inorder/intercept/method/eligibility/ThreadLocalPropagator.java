package io.inorder.intercept.method.eligibility;

import io.inorder.config.MemberRef;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughException;
import io.inorder.passthrough.PassThroughReason;
import java.lang.ScopedValue.CallableOp;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Captures and restores the thread-locals and scoped values that {@code carry} names. */
public final class ThreadLocalPropagator {
  private static final PassThroughCause UNBOUND =
      new PassThroughCause(
          PassThroughReason.THREAD_CONTEXT,
          "a scoped value in carry is not bound; bind it for every call, or set delivery = synchronous");

  private final List<Object> variables = new ArrayList<>();

  public ThreadLocalPropagator(List<MemberRef> members, ClassLoader loader)
      throws PassThroughException {
    for (MemberRef member : members) {
      variables.add(readVariable(member, loader));
    }
  }

  private static Object readVariable(MemberRef member, ClassLoader loader)
      throws PassThroughException {
    Object variable;
    try {
      variable = StaticMemberResolver.readConstant(member, loader);
    } catch (ReflectiveOperationException | RuntimeException _) {
      variable = null;
    }
    if (variable instanceof ThreadLocal || variable instanceof ScopedValue) {
      return variable;
    }
    throw new PassThroughException(
        PassThroughReason.CONFIGURATION.withDetail(
            "carry = "
                + member
                + " is not a static field that holds a ThreadLocal or a ScopedValue"));
  }

  public int size() {
    return variables.size();
  }

  boolean contains(Object variable) {
    return variables.contains(variable);
  }

  /** Returns a cause if a scoped value is unbound: the writing thread could not unbind its own. */
  @Nullable PassThroughCause check() {
    for (Object variable : variables) {
      if (variable instanceof ScopedValue<?> scopedValue && !scopedValue.isBound()) {
        return UNBOUND;
      }
    }
    return null;
  }

  /** Returns the current thread's values, with null for a variable that is not set. */
  public List<@Nullable Object> captureValues() {
    if (variables.isEmpty()) {
      return List.of();
    }
    List<@Nullable Object> values = new ArrayList<>(variables.size());
    for (Object variable : variables) {
      values.add(
          variable instanceof ScopedValue<?> scopedValue
              ? (scopedValue.isBound() ? scopedValue.get() : null)
              : ThreadLocalAccessor.peek((ThreadLocal<?>) variable));
    }
    return values;
  }

  /** Calls {@code operation} with {@code values} set, then restores the current thread's values. */
  public <T extends @Nullable Object> T callWith(
      List<@Nullable Object> values, CallableOp<T, Throwable> operation) throws Throwable {
    return callWith(values, 0, operation);
  }

  @SuppressWarnings("unchecked") // Each variable only receives a value that was read from it.
  private <T extends @Nullable Object> T callWith(
      List<@Nullable Object> values, int index, CallableOp<T, Throwable> operation)
      throws Throwable {
    if (index == variables.size()) {
      return operation.call();
    }
    if (variables.get(index) instanceof ScopedValue<?> scopedValue) {
      return ScopedValue.where((ScopedValue<@Nullable Object>) scopedValue, values.get(index))
          .call(() -> callWith(values, index + 1, operation));
    }
    var local = (ThreadLocal<@Nullable Object>) variables.get(index);
    Object previous = ThreadLocalAccessor.peek(local);
    setOrRemove(local, values.get(index));
    try {
      return callWith(values, index + 1, operation);
    } finally {
      setOrRemove(local, previous);
    }
  }

  private static void setOrRemove(ThreadLocal<@Nullable Object> local, @Nullable Object value) {
    if (value == null) {
      local.remove();
    } else {
      local.set(value);
    }
  }
}
