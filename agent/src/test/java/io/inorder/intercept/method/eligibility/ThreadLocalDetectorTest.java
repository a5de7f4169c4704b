package io.inorder.intercept.method.eligibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.passthrough.PassThroughReason;
import java.io.StringWriter;
import java.text.SimpleDateFormat;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

@SuppressWarnings("ThreadLocalUsage") // Each test needs new thread-locals.
class ThreadLocalDetectorTest {
  private final ThreadLocalDetector detector = new ThreadLocalDetector();

  private record Session(AutoCloseable connection) {}

  private static final class Holder {
    String tenant;
  }

  private <T> ThreadLocal<T> createWatchedLocal(Supplier<T> initial) {
    ThreadLocal<T> local = ThreadLocal.withInitial(initial);
    detector.watch(local, PassThroughReason.THREAD_CONTEXT.withDetail("a test"));
    return local;
  }

  @Test
  void detectsValueSetByCaller() {
    ThreadLocal<String> tenant = createWatchedLocal(() -> "public");
    assertThat(tenant.get()).isEqualTo("public");
    assertThat(detector.check()).isNull();

    tenant.set("acme");
    assertThat(detector.check().reason()).isEqualTo(PassThroughReason.THREAD_CONTEXT);
  }

  @Test
  void detectsValueInInitialHolder() {
    Holder holder = createWatchedLocal(Holder::new).get();
    assertThat(detector.check()).isNull();

    holder.tenant = "acme";
    assertThat(holder.tenant).isNotNull();
    assertThat(detector.check()).isNotNull();
  }

  @Test
  void detectsValuePushedOnStack() {
    Deque<String> stack = this.<Deque<String>>createWatchedLocal(ArrayDeque::new).get();
    stack.push("replica");
    assertThat(detector.check()).isNotNull();

    stack.pop();
    assertThat(detector.check()).isNull();
  }

  @Test
  void ignoresCachedFormat() {
    this.<Object>createWatchedLocal(() -> null).set(new SimpleDateFormat("yyyy", Locale.ROOT));

    assertThat(detector.check()).isNull();
  }

  @Test
  void ignoresValueSetByWriterUntilCallerChangesIt() {
    ThreadLocal<String> local = createWatchedLocal(() -> null);
    ThreadLocalDetector.Snapshot snapshot = ThreadLocalDetector.takeSnapshot();
    local.set("the writer's");
    snapshot.recordWriterChanges();
    assertThat(detector.check()).isNull();

    local.set("the caller's");
    assertThat(detector.check()).isNotNull();
  }

  @Test
  void neverRunsInitializerThatOpensResource() {
    AtomicInteger openCount = new AtomicInteger();
    Supplier<AutoCloseable> opener =
        () -> {
          openCount.incrementAndGet();
          return new StringWriter();
        };
    ThreadLocal<AutoCloseable> direct = createWatchedLocal(opener);
    ThreadLocal<Session> wrapped = createWatchedLocal(() -> new Session(opener.get()));
    assertThat(detector.check()).isNull();
    assertThat(openCount).hasValue(0);

    for (ThreadLocal<?> local : List.of(direct, wrapped)) {
      assertThat(local.get()).isNotNull();
      assertThat(detector.check()).as("a resource that the caller opened is context").isNotNull();
      local.remove();
    }
    assertThat(openCount).hasValue(2);
  }

  @Test
  void doesNotRunInitializerOfValueThatWriterInitialized() {
    AtomicInteger nextId = new AtomicInteger();
    ThreadLocal<Integer> id = createWatchedLocal(nextId::incrementAndGet);
    ThreadLocalDetector.Snapshot snapshot = ThreadLocalDetector.takeSnapshot();
    assertThat(id.get()).isEqualTo(1);
    snapshot.recordWriterChanges();

    assertThat(detector.check()).isNull();
    assertThat(nextId).hasValue(1);
  }
}
