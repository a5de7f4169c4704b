package io.inorder.source.kafka.client;

import static io.inorder.instrument.Interceptor.PROCEED;
import static java.util.Objects.requireNonNull;

import io.inorder.instrument.Interceptor;
import io.inorder.source.kafka.PipelineBinding;
import io.inorder.source.kafka.TopicBindings;
import io.inorder.source.kafka.client.OffsetManager.Committer;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Looks up each consumer's {@link ConsumerSession}, and maps the consumer's overloads to its
 * methods.
 */
final class ConsumerCallHandler {
  private final TopicBindings bindings;

  /** Empty for a closed consumer. A session must not reference its consumer strongly. */
  private final Map<Object, Optional<ConsumerSession>> sessions =
      Collections.synchronizedMap(new WeakHashMap<>());

  private interface Handler {
    @Nullable Object handle(ConsumerSession session, Object consumer, Object[] args)
        throws Throwable;
  }

  ConsumerCallHandler(TopicBindings bindings) {
    this.bindings = bindings;
  }

  /** Handles the constructor that all others delegate to, which takes the parsed configuration. */
  java.util.function.@Nullable Consumer<Object> beforeConstruction(Object[] args) {
    if (!(args[0] instanceof ConsumerConfig config)) {
      return null;
    }
    boolean autoCommits = config.getBoolean(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG);
    Committer committer;
    if (config.getString(ConsumerConfig.GROUP_ID_CONFIG) == null) {
      committer = Committer.NONE;
    } else if (!autoCommits && bindings.hasDeferredPipeline()) {
      committer = Committer.APPLICATION;
    } else if (bindings.getAll().stream().anyMatch(PipelineBinding::needsCommits)) {
      committer = Committer.AGENT;
      args[0] = new WithoutAutoCommit(config);
    } else {
      committer = Committer.UNKNOWN;
    }
    var settings =
        new OffsetManager.Settings(
            committer,
            Duration.ofMillis(config.getInt(ConsumerConfig.AUTO_COMMIT_INTERVAL_MS_CONFIG)),
            "earliest".equalsIgnoreCase(config.getString(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG)));
    return consumer -> sessions.put(consumer, createSession(consumer, settings));
  }

  Interceptor createInterceptor(Method method, MethodHandle original) {
    Handler handler = createHandler(method, original);
    return (receiver, args) -> {
      Object consumer = requireNonNull(receiver);
      ConsumerSession session =
          sessions
              .computeIfAbsent(
                  consumer,
                  preexisting -> createSession(preexisting, OffsetManager.Settings.UNKNOWN))
              .orElse(null);
      if (session == null || hasNullArgument(method, args)) {
        return PROCEED;
      }
      try {
        return session
            .getAccessLock()
            .runExclusively(() -> handler.handle(session, consumer, args));
      } finally {
        Reference.reachabilityFence(consumer);
      }
    };
  }

  private Optional<ConsumerSession> createSession(
      Object consumer, OffsetManager.Settings settings) {
    return Optional.of(
        new ConsumerSession(new ConsumerReference((Consumer<?, ?>) consumer), bindings, settings));
  }

  /** Such calls proceed, so that the consumer throws its own exception. */
  private static boolean hasNullArgument(Method method, Object[] args) {
    for (int i = 0; i < args.length; i++) {
      if (args[i] == null && method.getParameterTypes()[i] != OffsetCommitCallback.class) {
        return true;
      }
    }
    return false;
  }

  @SuppressWarnings("unchecked") // Guaranteed by the consumer's method signatures.
  private Handler createHandler(Method method, MethodHandle original) {
    return switch (method.getName()) {
      case "poll" -> createPollHandler(method, original);
      case "subscribe" -> createSubscribeHandler(method);
      case "assign" ->
          (session, consumer, args) ->
              session.assign(
                  (Collection<TopicPartition>) args[0], () -> original.invoke(consumer, args));
      case "unsubscribe" ->
          (session, consumer, args) -> session.unsubscribe(() -> original.invoke(consumer, args));
      case "close" ->
          (session, consumer, args) -> {
            try {
              return session.close(getCloseTimeout(args), () -> original.invoke(consumer, args));
            } finally {
              sessions.put(consumer, Optional.empty());
            }
          };
      case "seek", "seekToBeginning", "seekToEnd" ->
          (session, consumer, args) -> {
            original.invoke(consumer, args);
            session.onSeek(getPartitions(args[0]));
            return null;
          };
      case "commitSync" -> (session, consumer, args) -> session.commitSync(getOffsets(args));
      case "commitAsync" ->
          (session, consumer, args) -> {
            session.commitAsync(
                getOffsets(args),
                args.length == 0 ? null : (OffsetCommitCallback) args[args.length - 1]);
            return null;
          };
      case "committed" ->
          (session, consumer, args) -> {
            Map<TopicPartition, OffsetAndMetadata> pending = session.getUnconfirmedOffsets();
            pending.keySet().retainAll(getPartitions(args[0]));
            if (pending.isEmpty()) {
              return PROCEED;
            }
            if (args[0] instanceof TopicPartition single) {
              return pending.get(single);
            }
            var all =
                new HashMap<>(
                    (Map<TopicPartition, OffsetAndMetadata>) original.invoke(consumer, args));
            all.putAll(pending);
            return all;
          };
      default -> throw new IllegalArgumentException(method.getName());
    };
  }

  /** Before 4.0, a poll's timeout may be a number of milliseconds. */
  private static Handler createPollHandler(Method method, MethodHandle original) {
    boolean inMillis = method.getParameterTypes()[0] == long.class;
    return (session, consumer, args) ->
        session.poll(
            inMillis ? Duration.ofMillis((Long) args[0]) : (Duration) args[0],
            pollTimeout ->
                (ConsumerRecords<?, ?>)
                    original.invoke(
                        consumer, new Object[] {inMillis ? pollTimeout.toMillis() : pollTimeout}));
  }

  /** Every overload has a counterpart that takes a listener. */
  private static Handler createSubscribeHandler(Method method) {
    MethodHandle withListener;
    try {
      withListener =
          MethodHandles.lookup()
              .unreflect(
                  method
                      .getDeclaringClass()
                      .getMethod(
                          "subscribe",
                          method.getParameterTypes()[0],
                          ConsumerRebalanceListener.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("No overload of " + method + " takes a listener", e);
    }
    return (session, consumer, args) -> {
      if (!session.beforeSubscribe()) {
        return PROCEED;
      }
      var listener = args.length == 1 ? null : (ConsumerRebalanceListener) args[1];
      withListener.invoke(consumer, args[0], session.wrapListener(listener));

      return null;
    };
  }

  /** The cast is reached only with clients that have {@code CloseOptions}. */
  private static Duration getCloseTimeout(Object[] args) {
    if (args.length != 1) {
      return DeferredCommits.COMMIT_TIMEOUT;
    }
    return args[0] instanceof Duration timeout
        ? timeout
        : ((CloseOptions) args[0]).timeout().orElse(DeferredCommits.COMMIT_TIMEOUT);
  }

  @SuppressWarnings("unchecked")
  private static Collection<TopicPartition> getPartitions(Object argument) {
    return argument instanceof TopicPartition single
        ? Set.of(single)
        : (Collection<TopicPartition>) argument;
  }

  @SuppressWarnings("unchecked")
  private static @Nullable Map<TopicPartition, OffsetAndMetadata> getOffsets(Object[] args) {
    return args.length > 0 && args[0] instanceof Map<?, ?> offsets
        ? (Map<TopicPartition, OffsetAndMetadata>) offsets
        : null;
  }

  /** Keeps the generated client id, and does not log the configuration a second time. */
  private static final class WithoutAutoCommit extends ConsumerConfig {
    WithoutAutoCommit(ConsumerConfig config) {
      super(
          config.originals(
              Map.of(
                  ENABLE_AUTO_COMMIT_CONFIG,
                  false,
                  CLIENT_ID_CONFIG,
                  config.getString(CLIENT_ID_CONFIG))),
          /* doLog= */ false);
    }
  }
}
