package io.inorder.runtime;

import io.inorder.config.Config;
import io.inorder.delivery.deferred.journal.DataDirectory;
import io.inorder.instrument.ProbeListener;
import io.inorder.sequence.SequenceGenerator;
import java.io.IOException;
import java.nio.file.Path;

/** Services with a real data directory and no instrumentation, so that a probe sees no events. */
final class FakeAgentServices implements AgentServices, AutoCloseable {
  private final DataDirectory directory;
  private final SequenceGenerator sequences =
      SequenceGenerator.from(Config.parse(TestStore.CONFIG));

  FakeAgentServices(Path path) throws IOException {
    directory = DataDirectory.open(path);
  }

  @Override
  public DataDirectory getDirectory() {
    return directory;
  }

  @Override
  public SequenceGenerator getSequences() {
    return sequences;
  }

  @Override
  public long getHeapBudgetBytes() {
    return 64 << 20;
  }

  @Override
  public void warmUpCodec(Class<?> recordType) {}

  @Override
  public void startProbe(ProbeListener events) {}

  @Override
  public void stopProbe() {}

  @Override
  public void prepareProbe() {}

  @Override
  public void instrumentDrainMethods(Class<?> type) {}

  @Override
  public void close() throws IOException {
    directory.close();
  }

  @Override
  public void monitorBackpressure() {}

  @Override
  public void instrumentAsyncInvocations() {}
}
