package io.inorder.intercept.method.codec;

import io.inorder.jvm.ModuleAccess;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.fory.Fory;
import org.apache.fory.logging.LoggerFactory;
import org.jspecify.annotations.Nullable;

/** A thread-safe pool of Fory instances that uses no thread-locals. */
final class ForyPool {
  private static final int MAX_IDLE = 16;

  private final BlockingQueue<Fory> idleForTrees = new LinkedBlockingQueue<>(MAX_IDLE);
  private final BlockingQueue<Fory> idleForGraphs = new LinkedBlockingQueue<>(MAX_IDLE);
  private final ClassLoader loader;
  private final Predicate<String> allowedClasses;

  ForyPool(ClassLoader loader, Predicate<String> allowedClasses) {
    this.loader = loader;
    this.allowedClasses = allowedClasses;
  }

  /** With {@code trackReferences}, an object that is referenced twice is stored once. */
  byte[] write(boolean trackReferences, @Nullable Object[] values) {
    Object plainArray = Arrays.copyOf(values, values.length, Object[].class);
    return applyPooled(trackReferences, fory -> fory.serialize(plainArray));
  }

  @Nullable Object[] read(boolean trackReferences, byte[] payload) {
    return applyPooled(trackReferences, fory -> (Object[]) fory.deserialize(payload));
  }

  /** Discards an instance that threw, since its state is undefined. */
  private <T> T applyPooled(boolean trackReferences, Function<Fory, T> action) {
    BlockingQueue<Fory> idle = trackReferences ? idleForGraphs : idleForTrees;
    Fory fory = idle.poll();
    if (fory == null) {
      fory = createWithAgentLoader(trackReferences);
    }
    T result = action.apply(fory);
    idle.offer(fory);
    return result;
  }

  /**
   * Fory detects optional libraries once, through the context class loader. If it detected the
   * application's Scala library, it would fail on the agent's threads.
   */
  private Fory createWithAgentLoader(boolean trackReferences) {
    Thread thread = Thread.currentThread();
    ClassLoader originalLoader = thread.getContextClassLoader();
    thread.setContextClassLoader(ForyPool.class.getClassLoader());
    try {
      return buildFory(trackReferences);
    } finally {
      thread.setContextClassLoader(originalLoader);
    }
  }

  private Fory buildFory(boolean trackReferences) {
    // Fory accesses fields through the internals of java.lang.invoke.
    ModuleAccess.openPackage(MethodHandles.class);
    LoggerFactory.disableLogging();
    Fory fory =
        Fory.builder()
            .withXlang(false)
            .withClassLoader(loader)
            .withCompatible(true)
            .withDeserializeUnknownClass(false)
            .serializeEnumByName(true)
            .withRefTracking(trackReferences)
            .withMaxDepth(4 * ObjectGraphValidator.MAX_DEPTH)
            .requireClassRegistration(false)
            // Its serializers for Guava need that library in the agent's class loader.
            .registerGuavaTypes(false)
            .withTypeChecker((_, name) -> allowedClasses.test(name))
            // Code generation doubles the cost of first use, and is amortized only after millions
            // of records.
            .withCodegen(false)
            .build();
    CustomForySerializers.register(fory);
    return fory;
  }
}
