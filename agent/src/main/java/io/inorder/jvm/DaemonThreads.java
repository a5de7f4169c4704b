package io.inorder.jvm;

/**
 * Creates the agent's threads. They are daemons, and do not inherit the thread-locals, context
 * class loader or thread group of the application thread that creates them, any of which may retain
 * an application's class loader.
 */
public final class DaemonThreads {
  private static final ThreadGroup ROOT_GROUP = findRootGroup();

  private DaemonThreads() {}

  /** Returns an unstarted thread named {@code inorder-NAME}. */
  public static Thread createThread(String name, Runnable task) {
    var thread =
        new Thread(ROOT_GROUP, task, "inorder-" + name, 0, /* inheritThreadLocals= */ false);
    thread.setDaemon(true);
    thread.setContextClassLoader(DaemonThreads.class.getClassLoader());
    return thread;
  }

  /** Starts a thread that runs {@code action} through {@link BestEffort}. */
  public static void startThread(String name, BestEffort.Action action) {
    createThread(name, () -> BestEffort.run("run thread inorder-" + name, action)).start();
  }

  private static ThreadGroup findRootGroup() {
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    while (group.getParent() != null) {
      group = group.getParent();
    }
    return group;
  }
}
