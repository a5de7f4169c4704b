package io.inorder.delivery.deferred;

import io.inorder.delivery.Clock;
import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.delivery.deferred.journal.DirectoryUnavailableException;
import io.inorder.jvm.DaemonThreads;

/** The process-wide resources of {@link DeferredDelivery}. Thread-safe. */
public interface DeferredEnvironment {
  /** Returns the data directory, which is opened on first use. */
  DataDirectory getDirectory() throws DirectoryUnavailableException;

  default Clock getClock() {
    return Clock.SYSTEM;
  }

  default void startThread(String name, Runnable task) {
    DaemonThreads.createThread(name, task).start();
  }
}
