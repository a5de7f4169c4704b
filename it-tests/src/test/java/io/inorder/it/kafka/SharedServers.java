package io.inorder.it.kafka;

import io.inorder.it.support.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Provides one {@link Broker} and one {@link Postgres} for all tests, started on first use. */
final class SharedServers implements ParameterResolver {
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return Set.of(Broker.class, Postgres.class).contains(parameter.getParameter().getType());
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    // The store closes its values in reverse order, after all tests.
    ExtensionContext.Store store = context.getRoot().getStore(ExtensionContext.Namespace.GLOBAL);
    if (parameter.getParameter().getType() == Postgres.class) {
      return store.computeIfAbsent(Postgres.class, _ -> Postgres.create());
    }
    TemporaryDirectory directory =
        store.computeIfAbsent(
            TemporaryDirectory.class, _ -> TemporaryDirectory.create(), TemporaryDirectory.class);
    return store.computeIfAbsent(Broker.class, _ -> new Broker(directory.path));
  }

  private record TemporaryDirectory(Path path) implements AutoCloseable {
    static TemporaryDirectory create() {
      try {
        return new TemporaryDirectory(Files.createTempDirectory("inorder-kafka"));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() throws IOException {
      Utils.delete(path.toFile());
    }
  }
}
