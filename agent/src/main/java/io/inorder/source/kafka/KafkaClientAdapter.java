package io.inorder.source.kafka;

import io.inorder.instrument.Interceptor;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The agent's interceptors for one loaded copy of Kafka's client library. */
public interface KafkaClientAdapter {
  /** Returns a copy of {@code record} with the sequence header, or null if its topic needs none. */
  @Nullable Object copyWithSequenceHeader(Object record);

  /** Returns the interceptor for {@code sendOffsetsToTransaction}. */
  Interceptor createTransactionalCommitInterceptor();

  Interceptor createConsumerInterceptor(Method method, MethodHandle original);

  /** Returns the interceptor for a share consumer's {@code poll}. */
  Interceptor createSharePollInterceptor();

  /** Handles a consumer's constructor as an {@link io.inorder.instrument.ConstructorHook}. */
  @Nullable Consumer<Object> beforeConsumerConstruction(Object[] args);
}
