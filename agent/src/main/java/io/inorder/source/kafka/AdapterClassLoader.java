package io.inorder.source.kafka;

import static java.util.Objects.requireNonNull;

import io.inorder.sequence.SequenceGenerator;
import java.io.IOException;
import java.io.InputStream;

/**
 * Defines the package {@code client}, which links against both the agent and the application's
 * Kafka classes.
 */
final class AdapterClassLoader extends ClassLoader {
  private static final String ADAPTER_PACKAGE = "io.inorder.source.kafka.client.";

  private final ClassLoader kafkaLoader;

  private AdapterClassLoader(ClassLoader kafkaLoader) {
    super("inorder-kafka", AdapterClassLoader.class.getClassLoader());
    this.kafkaLoader = kafkaLoader;
  }

  static KafkaClientAdapter createAdapter(
      Class<?> kafkaType, TopicBindings bindings, SequenceGenerator sequences) {
    try {
      return new AdapterClassLoader(kafkaType.getClassLoader())
          .loadClass(ADAPTER_PACKAGE + "DefaultKafkaClientAdapter")
          .asSubclass(KafkaClientAdapter.class)
          .getConstructor(TopicBindings.class, SequenceGenerator.class)
          .newInstance(bindings, sequences);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot link the Kafka adapter to " + kafkaType.getName(), e);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (name.startsWith("org.apache.kafka.")) {
      return kafkaLoader.loadClass(name);
    }
    if (!name.startsWith(ADAPTER_PACKAGE)) {
      return getParent().loadClass(name);
    }
    synchronized (this) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : defineAdapterClass(name);
    }
  }

  private Class<?> defineAdapterClass(String name) throws ClassNotFoundException {
    try (InputStream in = getParent().getResourceAsStream(name.replace('.', '/') + ".class")) {
      byte[] bytes = requireNonNull(in, name).readAllBytes();
      return defineClass(name, bytes, 0, bytes.length, getClass().getProtectionDomain());
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
