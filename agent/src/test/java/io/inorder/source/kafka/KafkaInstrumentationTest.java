package io.inorder.source.kafka;

import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.endsWith;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;

import io.inorder.config.Config;
import io.inorder.instrument.Instrumenter;
import io.inorder.sequence.SequenceGenerator;
import io.inorder.source.SourceCoordinator;
import org.junit.jupiter.api.Test;

class KafkaInstrumentationTest {
  private static final String WRITER = "pipeline.p.writer = a.B#c\npipeline.p.timestamp = at\n";
  private static final String TOPICS = "pipeline.p.kafka-topics = t\n";

  @Test
  void instrumentsOnlyWhatTheConfigurationNeedsAndOnlyOnce() {
    Instrumenter instrumenter = mock();
    var coordinator = new SourceCoordinator(mock(), mock());
    KafkaInstrumentation instrumentation =
        new KafkaInstrumentation(instrumenter, SequenceGenerator.from(Config.parse(WRITER)));

    instrumentation.applyConfig(Config.parse(WRITER), name -> coordinator);
    verifyNoInteractions(instrumenter);

    instrumentation.applyConfig(Config.parse(TOPICS), name -> coordinator);
    verify(instrumenter, never()).interceptMethods(endsWith("KafkaConsumer"), any(), any());

    instrumentation.applyConfig(Config.parse(TOPICS + WRITER), name -> coordinator);
    instrumentation.applyConfig(Config.parse(TOPICS + WRITER), name -> coordinator);
    verify(instrumenter).interceptMethods(endsWith("KafkaProducer"), any(), any());
    verify(instrumenter).interceptMethods(endsWith("KafkaConsumer"), any(), any());
  }
}
