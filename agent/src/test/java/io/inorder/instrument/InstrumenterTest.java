package io.inorder.instrument;

import static io.inorder.log.CapturedLog.captureLines;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.inorder.config.Config;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InstrumenterTest {
  private static final String NESTED_PREFIX = InstrumenterTest.class.getName() + "$";
  private static final RecordingCallbacks callbacks = new RecordingCallbacks();
  private static final Instrumenter instrumenter =
      new Instrumenter(ByteBuddyAgent.install(), callbacks);

  @BeforeEach
  void resetCallbacks() {
    callbacks.events.clear();
    callbacks.interceptor = (receiver, args) -> Interceptor.PROCEED;
  }

  @AfterEach
  void restoreClasses() {
    instrumenter.applyConfig(Config.parse("mode = off"));
  }

  static class Plain {
    int write(List<String> rows, long... tags) {
      return rows.size() + tags.length;
    }
  }

  @Test
  void anInterceptorProceedsReturnsAValueOrThrows() {
    configureWriter("Plain#write");
    Plain plain = new Plain();
    assertThat(plain.write(List.of("a"), 7)).isEqualTo(2);

    callbacks.interceptor = (receiver, args) -> 42;
    assertThat(plain.write(List.of("a"))).isEqualTo(42);

    IOException undeclared = new IOException();
    callbacks.interceptor =
        (receiver, args) -> {
          throw undeclared;
        };
    assertThatThrownBy(() -> plain.write(List.of())).isSameAs(undeclared);
    assertThat(callbacks.events)
        .containsExactly("link Plain", "call Plain", "call Plain", "call Plain");
  }

  @Test
  void aReloadKeepsAnUnchangedWriterAndRestoresARemovedOne() {
    Plain plain = new Plain();
    configureWriter("Plain#write");
    plain.write(List.of());
    configureWriter("Plain#write");
    plain.write(List.of());
    restoreClasses();
    plain.write(List.of());

    assertThat(callbacks.events).containsExactly("link Plain", "call Plain", "call Plain");
  }

  static class Parent {
    String write(String... rows) {
      return "parent " + rows.length;
    }

    private static long[] hidden(double row) {
      return new long[] {(long) row};
    }
  }

  static class Child extends Parent {
    @Override
    String write(String... rows) {
      return "child";
    }
  }

  @Test
  void theOriginalMethodHandleInvokesTheDeclaringClassImplementation() throws Throwable {
    configureWriter("Parent#write");
    new Parent().write();
    assertThat(
            (Object)
                callbacks.originalMethod.invokeExact(
                    (Object) new Child(), new Object[] {new String[2]}))
        .isEqualTo("parent 2");

    configureWriter("Parent#hidden");
    Parent.hidden(1);
    assertThat((Object) callbacks.originalMethod.invokeExact((Object) null, new Object[] {5.0}))
        .isEqualTo(new long[] {5});
  }

  interface Sink<T> {
    void write(T batch);
  }

  static class ListSink implements Sink<List<String>> {
    @Override
    public void write(List<String> batch) {}

    void write(int unrelatedOverload) {}
  }

  static class SubSink extends ListSink {
    @Override
    public void write(List<String> batch) {}
  }

  @Test
  @SuppressWarnings("unchecked")
  void anInterfaceMethodMatchesOnceThroughBridgesOverridesAndProxies() {
    configureWriter("Sink#write(Object)");
    Sink<List<String>> proxy =
        (Sink<List<String>>)
            Proxy.newProxyInstance(
                Sink.class.getClassLoader(),
                new Class<?>[] {Sink.class},
                (self, method, args) -> null);

    for (Sink<List<String>> sink : List.of(new ListSink(), new SubSink(), proxy)) {
      sink.write(List.of());
    }
    new ListSink().write(1);

    assertThat(getInterceptedClasses())
        .containsExactly("ListSink", "SubSink", stripPrefix(proxy.getClass()));
  }

  static class BaseDao {
    public void write(List<String> batch) {}
  }

  /** Not loaded in advance: JUnit loads a test's member classes, but not their member classes. */
  static class Late {
    static class OrderDao extends BaseDao {}

    static class Client {
      final String setting;

      Client(String setting, int unused) {
        this.setting = setting;
      }

      String poll() {
        return "real";
      }
    }
  }

  static class UserDao extends BaseDao {}

  @Test
  void anInheritedMethodCountsOnlyForTheNamedTypeThoughItsClassWasLoadedFirst() {
    new UserDao().write(List.of());
    configureWriter("Late$OrderDao#write");

    new Late.OrderDao().write(List.of());
    new UserDao().write(List.of());

    assertThat(getInterceptedClasses()).containsExactly("BaseDao");
  }

  interface Store {
    void write(List<String> batch);
  }

  static class UnrelatedBase {
    public void write(List<String> batch) {}
  }

  static class InheritingStore extends UnrelatedBase implements Store {}

  @Test
  void matchesAnInterfaceMethodInheritedFromAnUnrelatedSuperclass() {
    configureWriter("Store#write");

    new InheritingStore().write(List.of());
    new UnrelatedBase().write(List.of());

    assertThat(getInterceptedClasses()).containsExactly("UnrelatedBase");
  }

  static class Queue {
    void submit(String record, long priority) {}
  }

  static class LoggingQueue extends Queue {
    @Override
    void submit(String record, long priority) {
      super.submit(record.strip(), priority);
    }
  }

  @Test
  void reportsADelegatedEnqueueOncePerPipeline() {
    String method = NESTED_PREFIX + "Queue#submit";
    instrumenter.applyConfig(
        Config.parse("pipeline.a.enqueue = " + method + "\npipeline.b.enqueue = " + method));

    Queue queue = new LoggingQueue();
    queue.submit("x", 1000);
    queue.submit("x", 1000);

    assertThat(callbacks.events)
        .containsExactlyInAnyOrder("a [x, 1000]", "a [x, 1000]", "b [x, 1000]", "b [x, 1000]");
  }

  static class Flusher {
    void flush() {
      throw new IllegalStateException();
    }
  }

  static class Closer {
    void close() {}
  }

  static class Receiver extends Closer {
    @Override
    public String toString() {
      return "receiver";
    }
  }

  @Test
  void drainsSurroundTheirMethodEvenWhenItThrows() {
    configureWriter("Plain#write\npipeline.p.drain-on = " + NESTED_PREFIX + "Flusher#flush");
    instrumenter.drainOn(Receiver.class, () -> Set.of("close", "shutdown", "stop"));

    assertThatThrownBy(new Flusher()::flush).isInstanceOf(IllegalStateException.class);
    new Closer().close();
    new Receiver().close();

    assertThat(callbacks.events)
        .containsExactly("drain p null", "end token", "drain null receiver", "end token");
  }

  @Test
  void aProbeReportsOnlyTheApplicationsThreadLocalReadsOnItsThread() {
    ThreadLocal<String> direct = new ThreadLocal<>();
    ThreadLocal<String> byReference = new ThreadLocal<>();
    ThreadLocal<String> unobserved = new ThreadLocal<>();
    ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    RecordingProbeListener listener = new RecordingProbeListener();
    instrumenter.prepareProbe();

    instrumenter.startProbe(listener);
    direct.get();
    var _ = Optional.<String>empty().orElseGet(byReference::get);
    lock.getReadHoldCount();
    CompletableFuture.runAsync(unobserved::get).join();
    assertThatThrownBy(lock.readLock()::unlock).isInstanceOf(IllegalMonitorStateException.class);
    instrumenter.stopProbe();
    unobserved.get();

    // Once another test has used Mockito, Object.hashCode reads Mockito's thread-locals too.
    assertThat(listener.threadLocals)
        .containsOnlyOnce(direct, byReference)
        .doesNotContain(unobserved)
        .noneMatch(variable -> variable.getClass().getName().startsWith(lock.getClass().getName()));
  }

  @Test
  void aProbeReportsStatementsCommitsAndTaskSubmissions() throws Exception {
    configureWriter("Plain#write");
    instrumenter.prepareProbe();
    RecordingProbeListener listener = new RecordingProbeListener();
    Runnable[] tasks = {() -> {}, () -> {}, () -> {}};
    Thread thread = new Thread(() -> {});
    ExecutorService pool = Executors.newFixedThreadPool(1);
    ScheduledExecutorService timer = Executors.newScheduledThreadPool(1);

    try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:");
        Statement statement = connection.createStatement();
        PreparedStatement prepared = connection.prepareStatement("select 1")) {
      connection.setAutoCommit(false);
      instrumenter.startProbe(listener);
      statement.execute("select 1");
      prepared.execute();
      prepared.executeBatch();
      connection.commit();
      pool.execute(tasks[0]);
      timer.execute(tasks[1]);
      ForkJoinPool.commonPool().execute(tasks[2]);
      thread.start();
      instrumenter.stopProbe();

      assertThat(listener.jdbc).containsExactly(statement, prepared, prepared, connection);
    } finally {
      pool.shutdown();
      timer.shutdown();
    }
    assertThat(listener.tasks).containsSubsequence(tasks[0], tasks[1], tasks[2], thread);
    assertThat(callbacks.events).containsExactly("auto-commit false");
  }

  @Test
  void aLibraryClassCanBeInterceptedAndItsConstructorGivenOtherArguments() {
    List<Object> instances = new ArrayList<>();
    boolean wasLoaded =
        instrumenter.interceptConstructors(
            NESTED_PREFIX + "Late$Client",
            (type, args) -> {
              args[0] = "replaced";
              return instances::add;
            });

    Late.Client client = new Late.Client("given", 1);

    assertThat(wasLoaded).isFalse();
    assertThat(client.setting).isEqualTo("replaced");
    assertThat(instances).containsExactly(client);
    assertThat(
            instrumenter.interceptMethods(
                NESTED_PREFIX + "Late$Client",
                Set.of("poll"),
                (method, suggestion) -> (receiver, args) -> "ours"))
        .isTrue();
    assertThat(client.poll()).isEqualTo("ours");
  }

  static class Sender {
    String send(String message) {
      return send(message, 1);
    }

    String send(String message, int times) {
      return message.repeat(times);
    }
  }

  @Test
  void aFirstArgumentIsReplacedOnceAndKeptIfTheReplacerDeclinesOrFails() {
    instrumenter.replaceFirstArgument(
        Sender.class.getName(),
        "send",
        2,
        first -> first.equals("plain") ? null : ((String) first).substring(1));

    assertThat(new Sender().send("abc")).isEqualTo("bc");
    assertThat(new Sender().send("plain", 2)).isEqualTo("plainplain");
    assertThat(new Sender().send("")).isEmpty();
  }

  interface OnlyLambdas {
    void write(List<String> batch);
  }

  @Test
  void reportsEachUnmatchedMethodOnceWithTheLikelyCause() {
    OnlyLambdas lambda = batch -> {};
    lambda.write(List.of());
    new Plain().write(List.of());
    configureWriter(
        "OnlyLambdas#write\npipeline.p.enqueue = %1$sPlain#wirte, %1$sPlain#write(Set), %1$sPlian#write, %1$sPlain#write"
            .formatted(NESTED_PREFIX));
    List<String> log =
        captureLines(() -> {
          instrumenter.reportUnmatched();
          instrumenter.reportUnmatched();
        });

    String suggestion = "Did you mean " + NESTED_PREFIX + "Plain#write(java.util.List, long[])?";
    assertThat(log)
        .satisfiesExactly(
            line -> assertThat(line).contains("WARN", "pipeline.p.enqueue", "#wirte", suggestion),
            line -> assertThat(line).contains("#write(Set)", suggestion),
            line -> assertThat(line).contains("Plian", "Did you mean " + NESTED_PREFIX + "Plain"),
            line -> assertThat(line).contains("pipeline.p.writer", "lambda"));
  }

  /** Defined again in a loader of its own. */
  public static class Deployment implements Runnable {
    private final ThreadLocal<String> tenant = new ThreadLocal<>();

    void submit(Deployment record) {}

    void write(List<Deployment> batch) {
      tenant.get();
    }

    void close() {}

    @Override
    public void run() {
      submit(this);
      write(List.of(this));
      close();
    }
  }

  @Test
  void retainsNoClassLoaderThatTheApplicationDrops() throws Exception {
    configureWriter(
        "Deployment#write\npipeline.p.enqueue = " + NESTED_PREFIX + "Deployment#submit");

    WeakReference<ClassLoader> loader = runDeployment();

    assertThat(callbacks.events).hasSize(5).contains("end token");
    callbacks.originalMethod = null;
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> {
          System.gc();
          return loader.refersTo(null);
        });
  }

  private static WeakReference<ClassLoader> runDeployment() throws Exception {
    URL[] classPath = {Deployment.class.getProtectionDomain().getCodeSource().getLocation()};
    try (var loader = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
      Class<?> type = loader.loadClass(Deployment.class.getName());
      instrumenter.drainOn(type, () -> Set.of("close"));
      instrumenter.prepareProbe();
      instrumenter.startProbe(new RecordingProbeListener());
      ((Runnable) type.getConstructor().newInstance()).run();
      instrumenter.stopProbe();
      return new WeakReference<>(loader);
    }
  }

  private static void configureWriter(String method) {
    instrumenter.applyConfig(
        Config.parse("pipeline.p.timestamp = t\npipeline.p.writer = " + NESTED_PREFIX + method));
  }

  private static String stripPrefix(Class<?> type) {
    return type.getName().replace(NESTED_PREFIX, "");
  }

  private static List<String> getInterceptedClasses() {
    return callbacks.events.stream()
        .filter(event -> event.startsWith("call "))
        .map(event -> event.substring("call ".length()))
        .toList();
  }

  private static final class RecordingCallbacks implements InstrumentationCallbacks {
    final List<String> events = new CopyOnWriteArrayList<>();
    Interceptor interceptor;
    MethodHandle originalMethod;

    @Override
    public Interceptor createWriterInterceptor(
        String pipeline, Method method, MethodHandle originalMethod) {
      String declaring = stripPrefix(method.getDeclaringClass());
      this.originalMethod = originalMethod;
      events.add("link " + declaring);
      return (receiver, args) -> {
        events.add("call " + declaring);
        return interceptor.call(receiver, args);
      };
    }

    @Override
    public Consumer<Object[]> createEnqueueListener(String pipeline) {
      return args -> events.add(pipeline + " " + Arrays.toString(args));
    }

    @Override
    public Object onDrainStart(String pipeline, Object receiver) {
      events.add("drain " + pipeline + " " + receiver);
      return "token";
    }

    @Override
    public void onDrainEnd(Object token) {
      events.add("end " + token);
    }

    @Override
    public void shutdown() {}

    @Override
    public void onSetAutoCommit(Object connection, boolean on) {
      events.add("auto-commit " + on);
    }
  }

  private static final class RecordingProbeListener implements ProbeListener {
    final List<ThreadLocal<?>> threadLocals = new ArrayList<>();
    final List<Object> jdbc = new ArrayList<>();
    final List<Object> tasks = new ArrayList<>();

    @Override
    public void onContextRead(Object variable) {
      ThreadLocal<?> threadLocal = (ThreadLocal<?>) variable;
      threadLocal.get();
      threadLocals.add(threadLocal);
    }

    @Override
    public void onStatementExecute(Object statement) {
      jdbc.add(statement);
    }

    @Override
    public void onAddBatch() {
      jdbc.add("batched");
    }

    @Override
    public void onCommit(Object connection) {
      jdbc.add(connection);
    }

    @Override
    public void onTaskSubmit(Object task) {
      tasks.add(task);
    }
  }
}
