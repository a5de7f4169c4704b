package io.inorder.instrument;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the instrumented methods of JDBC drivers and their wrappers call. */
public interface JdbcHooks {
  /** Records the calls of one parameter setter that return normally. */
  interface SetterListener<S> {
    /** Returns null to ignore the call, whose arguments are then not boxed. */
    @Nullable S findState(Object statement);

    void recordCall(S state, Object[] args);
  }

  /** Called once for each method of a connection or statement, other than the setters. */
  Interceptor createInterceptor(Method method, MethodHandle originalMethod);

  /** Returns null if the setters of {@code className} are of no interest. */
  @Nullable SetterListener<?> createSetterListener(
      String className, String methodName, List<String> parameterTypes);

  Collection<String> getSetterNames();

  /** Returns the binary names of the classes whose construction is reported. */
  Collection<String> getConstructedClassNames();

  void onConstructed(Object instance, Object[] args);
}
