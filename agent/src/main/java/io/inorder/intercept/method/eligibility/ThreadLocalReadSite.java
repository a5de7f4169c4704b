package io.inorder.intercept.method.eligibility;

import io.inorder.jvm.ModuleAccess;
import io.inorder.passthrough.PassThroughCause;
import io.inorder.passthrough.PassThroughReason;
import io.inorder.record.ObjectGraph;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The application class that reads a thread-local or scoped value, as the configuration would name
 * it.
 *
 * @param field the static field with the variable, if a calling class declares one
 */
record ThreadLocalReadSite(String type, @Nullable Field field) {
  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
  private static final int MAX_FRAMES = 3;

  /** Inspects the current thread's stack. */
  @SuppressWarnings("ReferenceEquality") // Class loaders and thread-locals have only identity.
  static ThreadLocalReadSite of(Object variable) {
    ClassLoader agentLoader = ThreadLocalReadSite.class.getClassLoader();
    List<Class<?>> readers =
        STACK.walk(frames ->
            frames
                .<Class<?>>map(StackWalker.StackFrame::getDeclaringClass)
                .filter(
                    type -> type.getClassLoader() != null && type.getClassLoader() != agentLoader)
                .limit(MAX_FRAMES)
                .toList());
    Field declaringField =
        readers.stream()
            .flatMap(reader -> Stream.of(reader, reader.getNestHost(), reader.getSuperclass()))
            .filter(Objects::nonNull)
            .flatMap(type -> ObjectGraph.getStaticFields(type).stream())
            .filter(field ->
                field.getType().isInstance(variable)
                    && ModuleAccess.readField(field, null) == variable)
            .findFirst()
            .orElse(null);
    return new ThreadLocalReadSite(
        readers.isEmpty() ? "the writer" : readers.getFirst().getName(), declaringField);
  }

  boolean matchesAny(Set<String> types) {
    return types.contains(type)
        || (field != null && types.contains(field.getDeclaringClass().getName()));
  }

  PassThroughCause toCause() {
    String description =
        field == null
            ? "one used by " + type
            : field.getDeclaringClass().getName() + "#" + field.getName();
    return PassThroughReason.THREAD_CONTEXT.withDetail(
        "the caller has set a thread-local or scoped value that the writer reads: " + description);
  }
}
