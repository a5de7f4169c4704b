package io.inorder.source.kafka.client;

import static io.inorder.instrument.Interceptor.PROCEED;
import static java.util.Objects.requireNonNull;

import io.inorder.instrument.Interceptor;
import io.inorder.sequence.SequenceGenerator;
import io.inorder.source.kafka.KafkaClientAdapter;
import io.inorder.source.kafka.PipelineBinding;
import io.inorder.source.kafka.TopicBindings;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ShareConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * This package's entry point, which {@code AdapterClassLoader} instantiates by name. Handles
 * producers and share consumers, for which the agent keeps no state.
 */
public final class DefaultKafkaClientAdapter implements KafkaClientAdapter {
  private static final String SHARE_CONSUMER_REASON =
      "a share consumer's acknowledgments cannot be deferred; set dir to a persistent volume, and durability = fsync to confirm";

  private final TopicBindings bindings;
  private final SequenceGenerator sequences;
  private final ConsumerCallHandler consumers;

  public DefaultKafkaClientAdapter(TopicBindings bindings, SequenceGenerator sequences) {
    this.bindings = bindings;
    this.sequences = sequences;
    consumers = new ConsumerCallHandler(bindings);
  }

  @Override
  public @Nullable Object copyWithSequenceHeader(Object original) {
    var record = (ProducerRecord<?, ?>) original;
    if (!needsSequenceHeader(record.topic())) {
      return null;
    }
    ProducerRecord<?, ?> copy =
        new ProducerRecord<>(
            record.topic(),
            record.partition(),
            record.timestamp(),
            record.key(),
            record.value(),
            record.headers());
    if (record.headers().lastHeader(SequenceHeader.KEY) != null) {
      copy.headers().remove(SequenceHeader.KEY);
    }
    copy.headers().add(new SequenceHeader(sequences.next()));
    return copy;
  }

  private boolean needsSequenceHeader(String topic) {
    List<PipelineBinding> topicBindings = bindings.getByTopic(topic);
    for (int i = 0; i < topicBindings.size(); i++) {
      if (topicBindings.get(i).isEnabled()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public Interceptor createTransactionalCommitInterceptor() {
    return (_, args) -> {
      if (args[0] instanceof Map<?, ?> byPartition) {
        for (Object partition : byPartition.keySet()) {
          for (PipelineBinding binding :
              bindings.getByTopic(((TopicPartition) partition).topic())) {
            if (binding.hasDestination() && !binding.switchToTransactional()) {
              throw new KafkaException(
                  "inorder: pipeline "
                      + binding.getName()
                      + " could not write the records before these offsets; abort the transaction");
            }
          }
        }
      }
      return PROCEED;
    };
  }

  @Override
  public Interceptor createConsumerInterceptor(Method method, MethodHandle original) {
    return consumers.createInterceptor(method, original);
  }

  @Override
  public Interceptor createSharePollInterceptor() {
    return (consumer, _) -> {
      for (String topic : ((ShareConsumer<?, ?>) requireNonNull(consumer)).subscription()) {
        for (PipelineBinding binding : bindings.getByTopic(topic)) {
          binding.registerNonDeferringConsumer(this, SHARE_CONSUMER_REASON);
        }
      }
      return PROCEED;
    };
  }

  @Override
  public @Nullable Consumer<Object> beforeConsumerConstruction(Object[] args) {
    return consumers.beforeConstruction(args);
  }
}
