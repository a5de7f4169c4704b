package io.inorder.intercept.method.async;

import io.inorder.delivery.WriteTurn;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a turn until the caller's Spring transaction ends, since JPA may execute its inserts only
 * at the commit.
 */
public final class SpringTransactions {
  private static final String PACKAGE = "org.springframework.transaction.support.";
  private static final int STATUS_COMMITTED = 0;

  private final Class<?> synchronizationType;
  private final Method isTransactionActive;
  private final Method isSynchronizationActive;
  private final Method register;

  private SpringTransactions(Class<?> manager) {
    synchronizationType =
        Reflective.loadClass(PACKAGE + "TransactionSynchronization", manager.getClassLoader());
    isTransactionActive = Reflective.findMethod(manager, "isActualTransactionActive");
    isSynchronizationActive = Reflective.findMethod(manager, "isSynchronizationActive");
    register = Reflective.findMethod(manager, "registerSynchronization", synchronizationType);
  }

  /** Returns null if {@code loader} has no Spring transactions. */
  public static @Nullable SpringTransactions find(ClassLoader loader) {
    try {
      return new SpringTransactions(
          Class.forName(PACKAGE + "TransactionSynchronizationManager", false, loader));
    } catch (ClassNotFoundException | LinkageError _) {
      return null;
    }
  }

  public boolean isActive() {
    return (Boolean) Reflective.invoke(isTransactionActive, null)
        && (Boolean) Reflective.invoke(isSynchronizationActive, null);
  }

  /** Requires {@link #isActive}. */
  @SuppressWarnings("ReferenceEquality") // A proxy equals only itself.
  public void releaseOnCompletion(WriteTurn turn) {
    InvocationHandler handler =
        (proxy, method, args) -> {
          switch (method.getName()) {
            case "afterCompletion" -> turn.release((Integer) args[0] == STATUS_COMMITTED);
            case "equals" -> {
              return proxy == args[0];
            }
            case "hashCode" -> {
              return System.identityHashCode(proxy);
            }
            case "toString" -> {
              return "inorder turn";
            }
            case "getOrder" -> {
              return Integer.MIN_VALUE;
            }
            default -> {}
          }
          return null;
        };
    try {
      register.invoke(
          null,
          Proxy.newProxyInstance(
              synchronizationType.getClassLoader(), new Class<?>[] {synchronizationType}, handler));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot register a transaction synchronization", e);
    }
  }
}
