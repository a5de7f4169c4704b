package io.inorder.runtime;

import io.inorder.config.Config;
import io.inorder.config.GlobalKeys;
import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.delivery.deferred.journal.DirectoryUnavailableException;
import io.inorder.delivery.scheduler.BackpressureMonitor;
import io.inorder.instrument.Instrumenter;
import io.inorder.instrument.ProbeListener;
import io.inorder.intercept.method.async.SpringAsyncProxy;
import io.inorder.intercept.method.codec.RecordCodec;
import io.inorder.intercept.method.eligibility.ResourceFinder;
import io.inorder.jvm.DaemonThreads;
import io.inorder.sequence.SequenceGenerator;
import java.util.concurrent.atomic.AtomicBoolean;

/** The services that all pipelines of a JVM share. */
final class DefaultAgentServices implements AgentServices {
  /** Each pipeline may use a tenth of the heap, and all together this many tenths. */
  private static final int MAX_PIPELINES_AT_FULL_BUDGET = 3;

  final DataDirectoryProvider directory;

  private final Instrumenter instrumenter;
  private final SequenceGenerator sequences;
  private final AtomicBoolean backpressureMonitored = new AtomicBoolean();
  private final Object asyncLock = new Object();
  private boolean asyncInstrumented;
  private volatile int pipelineCount;

  DefaultAgentServices(Config config, Instrumenter instrumenter) {
    this.directory = new DataDirectoryProvider(config.get(GlobalKeys.DIR));
    this.instrumenter = instrumenter;
    this.sequences = SequenceGenerator.from(config);
  }

  void setPipelineCount(int count) {
    pipelineCount = count;
  }

  @Override
  public DataDirectory getDirectory() throws DirectoryUnavailableException {
    return directory.get();
  }

  @Override
  public SequenceGenerator getSequences() {
    return sequences;
  }

  @Override
  public long getHeapBudgetBytes() {
    long fullBudgetBytes = Runtime.getRuntime().maxMemory() / 10;
    return fullBudgetBytes
        / Math.max(pipelineCount, MAX_PIPELINES_AT_FULL_BUDGET)
        * MAX_PIPELINES_AT_FULL_BUDGET;
  }

  @Override
  public void warmUpCodec(Class<?> recordType) {
    DaemonThreads.startThread(
        "warm-up",
        () -> new RecordCodec(DefaultAgentServices.class.getClassLoader()).warmUp(recordType));
  }

  private void findSequenceDriver() {
    ClassLoader application = Thread.currentThread().getContextClassLoader();
    sequences.setDriverLoader(
        application == null ? ClassLoader.getSystemClassLoader() : application);
  }

  @Override
  public void startProbe(ProbeListener listener) {
    instrumenter.startProbe(listener);
  }

  @Override
  public void stopProbe() {
    instrumenter.stopProbe();
  }

  @Override
  public void prepareProbe() {
    findSequenceDriver();
    instrumenter.prepareProbe();
  }

  @Override
  public void instrumentAsyncInvocations() {
    // Locked, so that no caller proceeds before the advice is installed.
    synchronized (asyncLock) {
      if (!asyncInstrumented) {
        asyncInstrumented = true;
        instrumenter.replaceFirstArgument(
            SpringAsyncProxy.ASYNC_INTERCEPTOR, "invoke", 1, SpringAsyncProxy::wrapInvocation);
      }
    }
  }

  @Override
  public void monitorBackpressure() {
    if (!backpressureMonitored.getAndSet(true)) {
      instrumenter.observeQueueOffers(BackpressureMonitor::onOffer);
    }
  }

  @Override
  public void instrumentDrainMethods(Class<?> type) {
    instrumenter.drainOn(type, () -> ResourceFinder.getDrainMethodNames(type));
  }
}
