package io.inorder.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.safety.SafetyCaseResults.StoredRow;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

/** A call is deferred only if its writer behaves the same on another thread. */
class ThreadsIT extends AbstractSafetyTest {
  ThreadsIT() {
    super(
        "pipeline.carriedtenant.carry = io.inorder.it.safety.ThreadsIT$Routed#TENANT",
        "pipeline.ignoredtrace.ignore-context = io.inorder.it.safety.ThreadsIT$Tracer");
  }

  abstract static class Routed extends SafetyCase {
    static final ThreadLocal<String> TENANT = new InheritableThreadLocal<>();

    abstract String getTenant(int round);

    void write(List<Row> rows) {
      store(rows, TENANT.get());
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      if (getTenant(round) != null) {
        TENANT.set(getTenant(round));
      }
      write(rows);
      String tenantAfterCall = TENANT.get();
      TENANT.remove();
      return tenantAfterCall;
    }
  }

  static final class AlwaysATenant extends Routed {
    @Override
    String getTenant(int round) {
      return "t" + round;
    }
  }

  @Test
  void refusesThreadLocalSetOnEveryCall() {
    cases.assertRefused(AlwaysATenant.class, "thread-context", "$Routed#TENANT", "carry");
    assertContexts(AlwaysATenant.class, "t1", "t2", "t3", "t4");
  }

  static final class TenantAfterTheProbe extends Routed {
    @Override
    String getTenant(int round) {
      return round % 2 == 0 ? "t" + round : null;
    }
  }

  @Test
  void checksThreadLocalUnsetAtProbeOnEveryCall() {
    cases.assertEvenRoundsPassedThrough(
        TenantAfterTheProbe.class, "thread-context", "$Routed#TENANT", "carry");
    assertContexts(TenantAfterTheProbe.class, "null", "t2", "null", "t4");
  }

  static final class TenantAtTheProbeAlone extends Routed {
    @Override
    String getTenant(int round) {
      return round == 1 ? "t1" : null;
    }
  }

  @Test
  void startsAgentThreadWithoutInheritedThreadLocals() {
    assertThat(cases.getStoredRows(TenantAtTheProbeAlone.class))
        .last()
        .matches(StoredRow::isDeferred);
    assertContexts(TenantAtTheProbeAlone.class, "t1", "null", "null", "null");
  }

  static final class CarriedTenant extends Routed {
    @Override
    String getTenant(int round) {
      return round == 3 ? null : "t" + round;
    }
  }

  @Test
  void restoresCarriedThreadLocalPerCall() {
    assertThat(cases.getStoredRows(CarriedTenant.class))
        .filteredOn(row -> row.getRound() > 1)
        .allMatch(StoredRow::isDeferred);
    assertContexts(CarriedTenant.class, "t1", "t2", "null", "t4");
    assertThat(cases.getCallerResults(CarriedTenant.class))
        .containsExactly("t1", "t2", "null", "t4");
  }

  /** Mutates the initial value and never calls {@code set}, like a logging context. */
  static final class TenantInAMap extends SafetyCase {
    static final ThreadLocal<Map<String, String>> CONTEXT = ThreadLocal.withInitial(HashMap::new);

    void write(List<Row> rows) {
      store(rows, CONTEXT.get().get("tenant"));
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      if (round % 2 == 0) {
        CONTEXT.get().put("tenant", "t" + round);
      }
      write(rows);
      return CONTEXT.get().remove("tenant");
    }
  }

  @Test
  void detectsMutationOfThreadLocalInitialValue() {
    cases.assertEvenRoundsPassedThrough(
        TenantInAMap.class, "thread-context", "$TenantInAMap#CONTEXT", "carry");
    assertContexts(TenantInAMap.class, "null", "t2", "null", "t4");
  }

  /** Its thread-local is not static, so {@code carry} cannot name it. */
  static final class Tracer {
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<String> trace = new ThreadLocal<>();

    String getTraceId() {
      return trace.get();
    }
  }

  abstract static class Traced extends SafetyCase {
    private final Tracer tracer = new Tracer();

    void write(List<Row> rows) {
      store(rows, tracer.getTraceId());
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      tracer.trace.set("request-" + round);
      write(rows);
      return round;
    }
  }

  static final class RefusedTrace extends Traced {}

  static final class IgnoredTrace extends Traced {}

  @Test
  void defersWriterWithIgnoredThreadLocal() {
    cases.assertRefused(RefusedTrace.class, "thread-context", "$Tracer", "ignore-context");
    cases.assertDeferred(IgnoredTrace.class);
  }

  static final class OwnThreadLocals extends SafetyCase {
    static final ThreadLocal<String> SCHEMA = ThreadLocal.withInitial(() -> "public");
    static final ThreadLocal<StringBuilder> BUFFER = ThreadLocal.withInitial(StringBuilder::new);
    static final ThreadLocal<String> STATEMENT = new ThreadLocal<>();

    void write(List<Row> rows) {
      if (STATEMENT.get() == null) {
        STATEMENT.set(BUFFER.get().append("insert-into-").append(SCHEMA.get()).toString());
      }
      store(rows, STATEMENT.get());
    }
  }

  @Test
  void ignoresInitialValuesAndValuesSetByWriter() {
    cases.assertDeferred(OwnThreadLocals.class);
    assertThat(cases.getStoredRows(OwnThreadLocals.class))
        .map(StoredRow::context)
        .containsOnly("insert-into-public");
  }

  static final class ContextLoader extends SafetyCase {
    private final ClassLoader plugin =
        new URLClassLoader("plugin", new URL[0], getClass().getClassLoader());

    void write(List<Row> rows) {
      store(rows, Thread.currentThread().getContextClassLoader().getName());
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      Thread.currentThread().setContextClassLoader(plugin);
      write(rows);
      Thread.currentThread().setContextClassLoader(plugin.getParent());
      return round;
    }
  }

  @Test
  void propagatesContextClassLoader() {
    cases.assertDeferred(ContextLoader.class);
    assertThat(cases.getStoredRows(ContextLoader.class))
        .map(StoredRow::context)
        .containsOnly("plugin");
  }

  abstract static class UsesAPool extends SafetyCase {
    final ExecutorService pool =
        Executors.newSingleThreadExecutor(task -> {
          Thread thread = new Thread(task, "pool");
          thread.setDaemon(true);
          return thread;
        });
  }

  static final class SubmitsTask extends UsesAPool {
    void write(List<Row> rows) {
      pool.execute(() -> store(rows));
    }
  }

  @Test
  void refusesAsynchronousWriter() {
    cases.assertRefused(SubmitsTask.class, "asynchronous", "name the method that does the write");
  }

  static final class SubmitsTaskAndWaits extends UsesAPool {
    void write(List<Row> rows) throws Exception {
      pool.submit(() -> store(rows)).get();
    }
  }

  @Test
  void ordersWriterThatWaitsForExecutor() {
    cases.assertSorted(SubmitsTaskAndWaits.class);
  }
}
