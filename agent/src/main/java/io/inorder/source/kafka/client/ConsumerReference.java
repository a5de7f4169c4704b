package io.inorder.source.kafka.client;

import static java.util.Objects.requireNonNull;

import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.WakeupException;

/**
 * The agent's access to an application's consumer. The reference is weak, so that a consumer that
 * is never closed can be collected. Use it only during a call on that consumer.
 */
final class ConsumerReference {
  private static final int MAX_COMMIT_ATTEMPTS = 3;

  interface PartitionCall {
    void run(Set<TopicPartition> assigned);
  }

  private final WeakReference<Consumer<?, ?>> reference;

  ConsumerReference(Consumer<?, ?> consumer) {
    reference = new WeakReference<>(consumer);
  }

  Consumer<?, ?> get() {
    return requireNonNull(reference.get());
  }

  /**
   * Retries {@code call} after a wakeup or an interrupt, which are meant for the application, and
   * then restores them.
   */
  void runUninterruptibly(Runnable call) {
    boolean interrupted = Thread.interrupted();
    boolean wakeupReceived = false;
    try {
      while (true) {
        try {
          call.run();
          return;
        } catch (WakeupException _) {
          wakeupReceived = true;
        } catch (InterruptException _) {
          Thread.interrupted();
          interrupted = true;
        }
      }
    } finally {
      if (wakeupReceived) {
        get().wakeup();
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /**
   * Runs a blocking commit that no later one can replace, as before a revoke. A broker without
   * KIP-1251 rejects a commit that crosses a change of the member epoch. The client then has the
   * new epoch, but retries only its own auto-commit.
   */
  void runFinalCommit(Runnable commit) {
    for (int attempt = 1; ; attempt++) {
      try {
        runUninterruptibly(commit);
        return;
      } catch (CommitFailedException e) {
        if (attempt == MAX_COMMIT_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /**
   * Runs {@code call} uninterruptibly for those {@code partitions} that are assigned, if any. With
   * {@code group.protocol=consumer} a background thread can remove a partition at any time, which
   * makes calls that name it throw.
   */
  void runForAssigned(Collection<TopicPartition> partitions, PartitionCall call) {
    Set<TopicPartition> assigned = new HashSet<>(partitions);
    while (!assigned.isEmpty()) {
      try {
        runUninterruptibly(() -> call.run(assigned));
        return;
      } catch (RuntimeException e) {
        if (!assigned.retainAll(get().assignment())) {
          throw e;
        }
      }
    }
  }
}
