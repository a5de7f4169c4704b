package io.inorder.instrument;

import static java.util.Objects.requireNonNull;

import io.inorder.jvm.ClassValues;
import io.inorder.jvm.ModuleAccess;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.function.BiFunction;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Calls an {@link Interceptor} on entry to one method. The interceptor is created at the first
 * call, once for each loader that defines the class, and does not outlive that class.
 */
final class InterceptingHandler implements AdviceHandler {
  private static final MethodType ORIGINAL_METHOD_TYPE =
      MethodType.methodType(Object.class, Object.class, Object[].class);

  private final String className;
  private final MethodHeader header;
  private final BiFunction<Method, MethodHandle, Interceptor> factory;

  private final ClassValue<Link> links = ClassValues.of(this::createLink);

  InterceptingHandler(
      String className,
      MethodHeader header,
      BiFunction<Method, MethodHandle, Interceptor> factory) {
    this.className = className;
    this.header = header;
    this.factory = factory;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // PROCEED is a sentinel.
  public @Nullable Object apply(@Nullable Object subject, Object[] args) {
    boolean isStatic = header.isStatic();
    Class<?> type = isStatic ? (Class<?>) subject : requireNonNull(subject).getClass();
    try {
      Object returnValue = links.get(type).getInterceptor().call(isStatic ? null : subject, args);
      return returnValue == Interceptor.PROCEED ? null : new Object[] {returnValue};
    } catch (Throwable thrown) {
      throw InterceptingHandler.<RuntimeException>throwUnchecked(thrown);
    }
  }

  private Link createLink(Class<?> subjectType) {
    Class<?> declaring = requireNonNull(Types.findSupertype(subjectType, className));
    return declaring.equals(subjectType) ? new Link(declaring) : links.get(declaring);
  }

  @SuppressWarnings("unchecked")
  private static <T extends Throwable> RuntimeException throwUnchecked(Throwable thrown) throws T {
    throw (T) thrown;
  }

  private final class Link {
    private final Class<?> declaring;
    private volatile @Nullable Interceptor interceptor;

    Link(Class<?> declaring) {
      this.declaring = declaring;
    }

    Interceptor getInterceptor() {
      Interceptor linked = interceptor;
      return linked != null ? linked : createInterceptor();
    }

    private synchronized Interceptor createInterceptor() {
      Interceptor linked = interceptor;
      if (linked == null) {
        try {
          Method method = findMethod();
          linked = factory.apply(method, createOriginalMethodHandle(method));
        } catch (ReflectiveOperationException | RuntimeException | LinkageError exception) {
          LoggerFactory.getLogger("inorder")
              .error(
                  "Cannot call {} by reflection; it runs unchanged and the agent is not ordering it",
                  header.formatReference(className),
                  exception);
          linked = (receiver, args) -> Interceptor.PROCEED;
        }
        interceptor = linked;
      }
      return linked;
    }

    private Method findMethod() throws NoSuchMethodException {
      for (Method method : declaring.getDeclaredMethods()) {
        if (method.getName().equals(header.name())
            && Type.getMethodDescriptor(method).equals(header.descriptor())) {
          return method;
        }
      }
      throw new NoSuchMethodException(header.name());
    }

    private MethodHandle createOriginalMethodHandle(Method method) throws IllegalAccessException {
      ModuleAccess.openPackage(declaring);
      MethodHandles.Lookup lookup =
          MethodHandles.privateLookupIn(declaring, MethodHandles.lookup());
      MethodHandle withReceiver =
          header.isStatic()
              ? MethodHandles.dropArguments(
                  lookup.unreflect(method).asFixedArity(), 0, Object.class)
              : lookup.unreflectSpecial(method, declaring).asFixedArity();
      return withReceiver
          .asSpreader(Object[].class, method.getParameterCount())
          .asType(ORIGINAL_METHOD_TYPE);
    }
  }
}
