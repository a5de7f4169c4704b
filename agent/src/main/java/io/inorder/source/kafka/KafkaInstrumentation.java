package io.inorder.source.kafka;

import static java.util.Objects.requireNonNullElse;

import io.inorder.config.Config;
import io.inorder.instrument.Instrumenter;
import io.inorder.instrument.Interceptor;
import io.inorder.sequence.SequenceGenerator;
import io.inorder.source.SourceCoordinator;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Instruments Kafka's producer once a pipeline has {@code kafka-topics}, and its consumer once such
 * a pipeline has a writer or table. Until then it does nothing.
 */
public final class KafkaInstrumentation {
  private static final String PRODUCER = "org.apache.kafka.clients.producer.KafkaProducer";
  private static final String PRODUCER_RECORD = "org.apache.kafka.clients.producer.ProducerRecord";
  private static final String CONSUMER = "org.apache.kafka.clients.consumer.KafkaConsumer";

  private static final String SHARE_CONSUMER =
      "org.apache.kafka.clients.consumer.KafkaShareConsumer";

  private final Instrumenter instrumenter;
  private final SequenceGenerator sequences;
  private final TopicBindings bindings = new TopicBindings();
  private boolean producersInstrumented;
  private boolean consumersInstrumented;

  private final ClassValue<KafkaClientAdapter> adapters =
      new ClassValue<>() {
        @Override
        protected KafkaClientAdapter computeValue(Class<?> kafkaType) {
          return AdapterClassLoader.createAdapter(kafkaType, bindings, sequences);
        }
      };

  /**
   * Null for a subclass, which cannot be copied and which the application's interceptors may
   * require.
   */
  private final ClassValue<@Nullable KafkaClientAdapter> adaptersByRecordType =
      new ClassValue<>() {
        @Override
        protected @Nullable KafkaClientAdapter computeValue(Class<?> recordType) {
          if (!recordType.getName().equals(PRODUCER_RECORD)) {
            return null;
          }
          selectDriverLoader(recordType);
          return adapters.get(recordType);
        }
      };

  public KafkaInstrumentation(Instrumenter instrumenter, SequenceGenerator sequences) {
    this.instrumenter = instrumenter;
    this.sequences = sequences;
  }

  /** Applies {@code config}; {@code coordinators} looks a pipeline up by name. */
  public synchronized void applyConfig(
      Config config, Function<String, SourceCoordinator> coordinators) {
    bindings.applyConfig(config, coordinators);
    if (!producersInstrumented && !bindings.getAll().isEmpty()) {
      producersInstrumented = true;
      instrumentProducers();
    }
    if (!consumersInstrumented
        && bindings.getAll().stream().anyMatch(PipelineBinding::hasDestination)) {
      consumersInstrumented = true;
      instrumentConsumers();
    }
  }

  private void instrumentProducers() {
    // Prefetches the first sequence range before the first send.
    instrumenter.interceptConstructors(
        PRODUCER,
        (type, _) -> {
          selectDriverLoader(type);
          return null;
        });
    // send(record) delegates to send(record, callback).
    instrumenter.replaceFirstArgument(PRODUCER, "send", 2, this::copyWithSequenceHeader);
    instrumenter.interceptMethods(
        PRODUCER,
        Set.of("sendOffsetsToTransaction"),
        (method, _) ->
            adapters.get(method.getDeclaringClass()).createTransactionalCommitInterceptor());
  }

  private @Nullable Object copyWithSequenceHeader(Object record) {
    KafkaClientAdapter adapter = adaptersByRecordType.get(record.getClass());
    return adapter == null ? null : adapter.copyWithSequenceHeader(record);
  }

  private void instrumentConsumers() {
    instrumenter.interceptMethods(
        SHARE_CONSUMER,
        Set.of("poll"),
        (method, _) -> adapters.get(method.getDeclaringClass()).createSharePollInterceptor());
    boolean wasLoaded =
        instrumenter.interceptMethods(
            CONSUMER,
            Set.of(
                "subscribe",
                "assign",
                "unsubscribe",
                "poll",
                "seek",
                "seekToBeginning",
                "seekToEnd",
                "commitSync",
                "commitAsync",
                "committed",
                "close"),
            this::createConsumerInterceptor);
    // A consumer that is inside poll() now would be unregistered, and could commit buffered
    // records.
    // Without this hook no consumer defers its commits, so all records are journaled.
    if (!wasLoaded) {
      instrumenter.interceptConstructors(
          CONSUMER, (type, args) -> adapters.get(type).beforeConsumerConstruction(args));
    }
  }

  private Interceptor createConsumerInterceptor(Method method, MethodHandle original) {
    return adapters.get(method.getDeclaringClass()).createConsumerInterceptor(method, original);
  }

  private void selectDriverLoader(Class<?> kafkaType) {
    sequences.setDriverLoader(
        requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), kafkaType.getClassLoader()));
  }
}
