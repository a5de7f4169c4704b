package io.inorder.tools.scan;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Builds jars from the tests' own classes. */
final class TestJars {
  private TestJars() {}

  /** The class files of these classes and of those nested in them, by entry name. */
  static Map<String, byte[]> readClasses(String directory, Class<?>... hosts) throws IOException {
    Map<String, byte[]> entries = new TreeMap<>();
    for (Class<?> host : hosts) {
      for (Class<?> type : host.getNestMembers()) {
        String name = type.getName().replace('.', '/') + ".class";
        try (InputStream in = type.getClassLoader().getResourceAsStream(name)) {
          entries.put(directory + name, in.readAllBytes());
        }
      }
    }
    return entries;
  }

  static byte[] createJar(Map<String, byte[]> entries) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        zip.write(entry.getValue());
      }
    }
    return bytes.toByteArray();
  }

  static ApplicationClasses open(Path directory, byte[] jar) throws IOException {
    return open(Files.write(Files.createTempFile(directory, "app", ".jar"), jar));
  }

  static ApplicationClasses open(Path path) throws IOException {
    return ApplicationClasses.open(List.of(path), progress -> {});
  }
}
