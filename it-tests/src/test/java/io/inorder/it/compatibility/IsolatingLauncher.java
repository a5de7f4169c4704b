package io.inorder.it.compatibility;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * Runs a main class as a strict container would: its loader delegates only {@code java.*}, provides
 * no resources, and is not the thread's context class loader.
 */
final class IsolatingLauncher extends ClassLoader {
  public static void main(String[] args) throws ReflectiveOperationException {
    new IsolatingLauncher()
        .loadClass(args[0])
        .getMethod("main", String[].class)
        .invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
  }

  private IsolatingLauncher() {
    super(null);
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {

    if (name.startsWith("java.")) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    return loaded != null ? loaded : findClass(name);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream in = getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
      if (in == null || !name.startsWith("io.inorder.it.")) {
        throw new ClassNotFoundException(name);
      }
      byte[] bytes = in.readAllBytes();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
