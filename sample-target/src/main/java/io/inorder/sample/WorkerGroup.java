package io.inorder.sample;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Daemon threads that run the same task. {@link #join} propagates a task's exception. */
public final class WorkerGroup {
  /** The body of one thread. */
  public interface Task {
    void run(int threadIndex) throws Exception;
  }

  private final List<FutureTask<?>> futures = new ArrayList<>();

  private WorkerGroup() {}

  public static WorkerGroup start(String name, int threadCount, Task task) {
    WorkerGroup group = new WorkerGroup();
    for (int threadIndex = 0; threadIndex < threadCount; threadIndex++) {
      group.startThread(name, threadIndex, task);
    }
    return group;
  }

  public void join() throws InterruptedException {
    for (FutureTask<?> future : futures) {
      try {
        future.get();
      } catch (ExecutionException e) {
        throw new IllegalStateException(e.getCause());
      }
    }
  }

  private void startThread(String name, int threadIndex, Task task) {
    FutureTask<?> future =
        new FutureTask<>(() -> {
          task.run(threadIndex);
          return threadIndex;
        });
    futures.add(future);
    Thread.ofPlatform().daemon().name(name + "-" + threadIndex).start(future);
  }
}
