package io.inorder.intercept.jdbc.discovery;

import io.inorder.instrument.MonitorInspector;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;

/** Detects a monitor that several threads hold while they insert into one table. Thread-safe. */
final class SharedLockDetector {
  /** Each sample walks the stack. */
  private static final int MAX_SAMPLE_COUNT = 8;

  /** Identifies a monitor without retaining it. */
  private record Monitor(String className, int identityHash) {}

  /** Innermost first. */
  private final SequencedSet<Monitor> commonMonitors = new LinkedHashSet<>();

  private volatile int sampleCount;
  private volatile long lastThreadId;

  /** Must be called during an insert. Takes a sample only when the thread changes. */
  void sampleCurrentThread() {
    if (sampleCount < MAX_SAMPLE_COUNT && lastThreadId != Thread.currentThread().threadId()) {
      addSample(
          MonitorInspector.listHeldMonitors().stream()
              .map(held -> new Monitor(held.getClass().getName(), System.identityHashCode(held)))
              .toList());
    }
  }

  private synchronized void addSample(List<Monitor> monitors) {
    if (sampleCount == 0) {
      commonMonitors.addAll(monitors);
    }
    commonMonitors.retainAll(monitors);
    lastThreadId = Thread.currentThread().threadId();
    sampleCount = commonMonitors.isEmpty() ? MAX_SAMPLE_COUNT : sampleCount + 1;
  }

  /** Returns the class of the outermost shared monitor, or an empty string. */
  synchronized String getSharedLockClass() {
    return sampleCount > 1 && !commonMonitors.isEmpty() ? commonMonitors.getLast().className : "";
  }
}
