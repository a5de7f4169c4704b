package io.inorder.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class DaemonThreadsTest {
  @Test
  void aThreadInheritsNothingThatRetainsTheCreatorsClassLoader() throws Exception {
    var inherited = new InheritableThreadLocal<String>();
    var readValue = new FutureTask<>(inherited::get);
    var createThread =
        new FutureTask<>(() -> {
          inherited.set("application");
          return DaemonThreads.createThread("test", readValue);
        });
    Thread creator = new Thread(new ThreadGroup("application") {}, createThread);
    creator.setContextClassLoader(new ClassLoader() {});
    creator.start();

    Thread thread = createThread.get();

    assertThat(thread.isDaemon()).isTrue();
    assertThat(thread.getThreadGroup().getParent()).isNull();
    assertThat(thread.getContextClassLoader()).isSameAs(DaemonThreads.class.getClassLoader());
    thread.start();
    assertThat(readValue.get()).isNull();
  }
}
