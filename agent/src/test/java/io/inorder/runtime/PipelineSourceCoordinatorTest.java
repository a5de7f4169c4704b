package io.inorder.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.config.Config;
import io.inorder.config.Mode;
import io.inorder.config.PipelineConfig;
import io.inorder.delivery.deferred.journal.DeadLetterStore;
import io.inorder.delivery.deferred.journal.Journal;
import io.inorder.instrument.Interceptor;
import io.inorder.intercept.method.WriterMethod;
import io.inorder.runtime.TestStore.Row;
import io.inorder.source.AcknowledgmentTracker;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineSourceCoordinatorTest {
  private static PipelineConfig createConfig(String setting) {
    String withSource = TestStore.CONFIG.replace("= os", "= kafka\npipeline.p.kafka-topics = t");
    return Config.parse(withSource + "pipeline.p.max-window = 1ms\n" + setting)
        .getPipelines()
        .get(0);
  }

  private static Pipeline createPipeline(FakeAgentServices services, String setting) {
    var pipeline = new Pipeline(createConfig(setting), services, false);
    pipeline.setMode(Mode.ORDER);
    pipeline.getSourceCoordinator().acknowledgments().setCommitsDeferred(true);
    return pipeline;
  }

  @ParameterizedTest
  @CsvSource({"true, 0", "false, 1"})
  void journalsOnlyRecordsOfUnknownOriginAndAcknowledgesNoneBeforeTheirWrite(
      boolean polls, int expectedJournaledCount, @TempDir Path directory) throws Throwable {
    var store = new TestStore((rows, late) -> {});
    WriterMethod writer = TestStore.createWriterMethod();
    try (var services = new FakeAgentServices(directory)) {
      Pipeline pipeline = createPipeline(services, "pipeline.p.window = 1h");
      AcknowledgmentTracker acknowledgments = pipeline.getSourceCoordinator().acknowledgments();
      if (polls) {
        acknowledgments.markPollingThread();
      }
      Interceptor interceptor = pipeline.createInterceptor(writer.method(), writer.handle());
      interceptor.call(store, new Object[] {List.of(new Row(1, 1, 0))});
      interceptor.call(store, new Object[] {List.of(new Row(2, 2, 0))});

      assertThat(Journal.countUnfinishedRecords(services.getDirectory(), "p"))
          .isEqualTo(expectedJournaledCount);
      assertThat(acknowledgments.isWrittenThrough(acknowledgments.getLastCallNumber())).isFalse();

      pipeline.setMode(Mode.OFF);
      assertThat(acknowledgments.drain()).isTrue();
      assertThat(acknowledgments.isWrittenThrough(acknowledgments.getLastCallNumber())).isTrue();
      assertThat(pipeline.getComponents().deferred.tryClose()).isTrue();
    }
  }

  @Test
  void deadLetterBlocksAcknowledgmentsUntilWrittenEvenAfterReload(@TempDir Path directory)
      throws Throwable {
    var failing = new AtomicBoolean();
    var store =
        new TestStore((rows, late) -> {
          if (failing.get()) {
            throw new IllegalStateException("down");
          }
        });
    WriterMethod writer = TestStore.createWriterMethod();
    try (var services = new FakeAgentServices(directory)) {
      Pipeline pipeline = createPipeline(services, "");
      AcknowledgmentTracker acknowledgments = pipeline.getSourceCoordinator().acknowledgments();
      acknowledgments.markPollingThread();
      Interceptor interceptor = pipeline.createInterceptor(writer.method(), writer.handle());
      interceptor.call(store, new Object[] {List.of(new Row(1, 1, 0))});
      long before = acknowledgments.getLastCallNumber();
      failing.set(true);
      interceptor.call(store, new Object[] {List.of(new Row(2, 2, 0))});
      long after = acknowledgments.getLastCallNumber();
      acknowledgments.drain();
      failing.set(false);
      pipeline.configure(createConfig("pipeline.p.retry = true"), Mode.ORDER);
      interceptor.call(store, new Object[] {List.of(new Row(3, 3, 0))});
      pipeline.runPeriodicTasks();

      assertThat(acknowledgments.getLastCallNumber()).isGreaterThan(after);
      assertThat(acknowledgments.isWrittenThrough(before)).isTrue();
      assertThat(acknowledgments.isWrittenThrough(after)).isFalse();

      new DeadLetterStore(services.getDirectory(), "p").listFiles().get(0).handBack();
      Awaitility.await()
          .until(() -> {
            pipeline.runPeriodicTasks();
            return acknowledgments.isWrittenThrough(acknowledgments.getLastCallNumber());
          });
      assertThat(acknowledgments.isBlocked()).isFalse();
      pipeline.setMode(Mode.OFF);
      assertThat(pipeline.getComponents().deferred.tryClose()).isTrue();
    }
  }
}
