package io.inorder.it.synchronous;

import java.util.List;
import java.util.concurrent.CountDownLatch;

/** A scenario during which one call, with the row of id 0, is blocked inside the writer. */
abstract class BlockedWriterScenario extends Scenario {
  private final CountDownLatch blocked = new CountDownLatch(1);
  private volatile boolean released;

  abstract void runWhileBlocked() throws Exception;

  void write(List<Row> rows) throws InterruptedException {
    if (getIds(rows).contains(0)) {
      blocked.countDown();
      // A parked writer would lose its turn after a second, as a suspected deadlock.
      while (!released) {
        Thread.sleep(10);
      }
    }
    storedRows.addAll(rows);
  }

  @Override
  final void run() throws Exception {
    Task blockedCall = startThread(() -> write(createRows(0)));
    blocked.await();
    runWhileBlocked();
    released = true;
    blockedCall.join();
  }
}
