package io.inorder.intercept.method.eligibility;

import io.inorder.jvm.ModuleAccess;
import io.inorder.record.ObjectGraph;
import java.lang.ref.Reference;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.security.MessageDigest;
import java.text.Format;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Extracts the scalars in a thread-local's value. They distinguish caller context, such as a tenant
 * in a holder or on a stack, from a per-thread buffer or connection cache.
 */
final class ContextValueExtractor {
  private static final int MAX_DEPTH = 3;
  private static final int MAX_VISITED = 256;

  private static final List<Class<?>> CACHE_TYPES =
      List.of(
          Reference.class,
          StringBuilder.class,
          StringBuffer.class,
          Buffer.class,
          byte[].class,
          char[].class,
          Format.class,
          Calendar.class,
          Random.class,
          MessageDigest.class,
          CharsetEncoder.class,
          CharsetDecoder.class);

  private ContextValueExtractor() {}

  static List<Object> extractValues(@Nullable Object value) {
    List<Object> scalars = new ArrayList<>();
    ObjectGraph.traverseBreadthFirst(
        Collections.singleton(value),
        MAX_DEPTH,
        MAX_VISITED,
        node -> visit(node.value(), node.depth(), scalars));
    return scalars;
  }

  /** Returns true for instances of JDK types that are cached per thread only for performance. */
  static boolean isCacheObject(Object value) {
    return CACHE_TYPES.stream().anyMatch(type -> type.isInstance(value));
  }

  /** Adds {@code value} to {@code scalars}, or returns the objects that it contains. */
  private static Iterable<?> visit(Object value, int depth, List<Object> scalars) {
    if (ObjectGraph.isScalar(value)) {
      scalars.add(value);
      return List.of();
    }
    return isCacheObject(value)
        ? List.of()
        : switch (value) {
          case Map<?, ?> map -> map.values();
          case Iterable<?> elements -> elements;
          case Object[] array -> Arrays.asList(array);
          case AtomicReference<?> reference -> Collections.singleton(reference.get());
          case Optional<?> optional -> optional.stream().toList();
          case Number number -> visit(number.longValue(), depth, scalars);
          case int[] ints when depth == 0 -> List.of(Arrays.hashCode(ints));
          case long[] longs when depth == 0 -> List.of(Arrays.hashCode(longs));
          default ->
              value.getClass().getClassLoader() == null
                  ? List.of()
                  : readFields(value, depth, scalars);
        };
  }

  /** Below depth 0, reads only boxed scalars: a pool entry also has counters and a connection. */
  private static List<@Nullable Object> readFields(Object owner, int depth, List<Object> scalars) {
    List<@Nullable Object> children = new ArrayList<>();
    for (Field field : ObjectGraph.getInstanceFields(owner)) {
      Object value = ModuleAccess.readField(field, owner);
      if (depth == 0 || owner instanceof Record) {
        children.add(value);
      } else if (value != null && !field.getType().isPrimitive() && ObjectGraph.isScalar(value)) {
        scalars.add(value);
      }
    }
    return children;
  }
}
