package io.inorder.boot;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads the agent and its libraries from a directory of the jar that no other loader searches. They
 * can access the JDK, but no class of the application.
 *
 * <p>It searches the jar before its parent, because the platform loader would return the
 * application's copy of a library on the module path.
 */
public final class AgentClassLoader extends ClassLoader {
  private static final String PRIVATE_DIRECTORY = "inorder-private/";
  private static final int FIRST_MULTI_RELEASE_JAVA = 9;

  static {
    registerAsParallelCapable();
  }

  private final ProtectionDomain domain;
  private final ZipFile jar;

  /**
   * The search path, as in a multi-release jar: the newest version that this JVM supports first.
   */
  private final List<String> directories = new ArrayList<>();

  /** Opens the jar that {@code domain} came from, and keeps it open. */
  public AgentClassLoader(ProtectionDomain domain) throws IOException, URISyntaxException {
    super("inorder", getPlatformClassLoader());
    this.domain = domain;
    this.jar = new ZipFile(new File(domain.getCodeSource().getLocation().toURI()));
    for (int java = Runtime.version().feature(); java >= FIRST_MULTI_RELEASE_JAVA; java--) {
      String versioned = PRIVATE_DIRECTORY + "META-INF/versions/" + java + "/";
      if (jar.getEntry(versioned) != null) {
        directories.add(versioned);
      }
    }
    directories.add(PRIVATE_DIRECTORY);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      ZipEntry entry =
          name.startsWith("java.") ? null : findEntry(name.replace('.', '/').concat(".class"));
      if (entry == null) {
        return getParent().loadClass(name);
      }
      try (InputStream in = jar.getInputStream(entry)) {
        byte[] bytes = in.readAllBytes();
        if (name.startsWith("org.slf4j.")) {
          bytes = linkToIsolatedSystem(bytes);
        }
        return defineClass(name, bytes, 0, bytes.length, domain);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  /** Replaces the class name {@code java.lang.System}. A class file has no absolute offsets. */
  private static byte[] linkToIsolatedSystem(byte[] classFile) {
    return new String(classFile, ISO_8859_1)
        .replace(
            encodeConstant("java/lang/System"), encodeConstant("io/inorder/log/IsolatedSystem"))
        .getBytes(ISO_8859_1);
  }

  /** Returns the CONSTANT_Utf8 entry (JVMS 4.4.7) for fewer than 256 ASCII characters. */
  private static String encodeConstant(String text) {
    return "\1\0" + (char) text.length() + text;
  }

  @Override
  public @Nullable URL getResource(String name) {
    ZipEntry entry = findEntry(name);
    return entry == null ? getParent().getResource(name) : createUrl(entry);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    ZipEntry entry = findEntry(name);
    return entry == null
        ? getParent().getResources(name)
        : Collections.enumeration(List.of(createUrl(entry)));
  }

  private @Nullable ZipEntry findEntry(String name) {
    for (String directory : directories) {
      ZipEntry entry = jar.getEntry(directory.concat(name));
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  /** Reads through the open jar, which stays valid when a deployment replaces the file. */
  private URL createUrl(ZipEntry entry) {
    URLStreamHandler handler =
        new URLStreamHandler() {
          @Override
          protected URLConnection openConnection(URL url) {
            return new URLConnection(url) {
              @Override
              public void connect() {}

              @Override
              public InputStream getInputStream() throws IOException {
                return jar.getInputStream(entry);
              }
            };
          }
        };
    try {
      return URL.of(new URI("inorder", null, "/" + entry.getName(), null), handler);
    } catch (MalformedURLException | URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
