package io.inorder.bench;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * Loads the jar {@code library} {@code copies} times and instantiates the classes {@code Store0},
 * {@code Store1} and so on. It then writes to each store once per input line.
 */
public final class StartupApp {
  /** The record type of the stores. */
  public record Event(long time) {}

  private StartupApp() {}

  @SuppressWarnings("unchecked")
  public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
    for (int copy = 0; copy < Integer.getInteger("copies"); copy++) {
      loadAllClasses(Path.of(System.getProperty("library")));
    }
    List<Consumer<List<Event>>> stores = new ArrayList<>();
    for (int store = 0; store < Integer.getInteger("stores"); store++) {
      stores.add(
          Class.forName("Store" + store).asSubclass(Consumer.class).getConstructor().newInstance());
    }
    System.out.println("started");
    while (System.in.read() >= 0) {
      for (Consumer<List<Event>> store : stores) {
        store.accept(List.of(new Event(System.currentTimeMillis())));
      }
    }
  }

  private static void loadAllClasses(Path library) throws IOException, ClassNotFoundException {
    try (var loader = new URLClassLoader(new URL[] {library.toUri().toURL()});
        var jar = new JarFile(library.toFile())) {
      for (JarEntry entry : jar.stream().toList()) {
        String name = entry.getName();
        if (name.endsWith(".class") && !name.startsWith("META-INF")) {
          try {
            loader.loadClass(name.replace(".class", "").replace('/', '.'));
          } catch (NoClassDefFoundError _) {
            // It extends a class of an optional dependency.
          }
        }
      }
    }
  }
}
