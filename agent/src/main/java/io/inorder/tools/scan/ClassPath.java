package io.inorder.tools.scan;

import static java.lang.classfile.ClassFile.JAVA_17_VERSION;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * The class files in jars, wars, ears, directories and nested archives, by binary name. The first
 * occurrence of a name takes precedence. Only the index is in memory; nested archives are copied to
 * temporary files.
 */
final class ClassPath implements Closeable {
  private static final int MAX_FILE_BYTES = 16 << 20;
  private static final int MAJOR_VERSION_OFFSET = 6;

  /** An ear contains wars, which contain jars. */
  private static final int MAX_NESTING = 2;

  /**
   * Rejects decompression bombs: nested archives are compressed already, so their ratio is near 1.
   */
  private static final int MAX_EXPANSION_RATIO = 50;

  private static final Pattern CLASSES_DIRECTORY =
      Pattern.compile("^(.*/)?((BOOT|WEB)-INF|target)/classes/|^classes/");

  private static final Pattern WEB_CLASSES = Pattern.compile("(.*/)?(BOOT|WEB)-INF/classes/.*");

  /** The files that may name a class or contain SQL, except those that only build tools read. */
  private static final Pattern RESOURCE =
      Pattern.compile(
          "(?i)(?!(.*/)?META-INF/(maven|native-image)/)(.*\\.(xml|properties|ya?ml|conf|sql|factories|imports|handlers)|(.*/)?META-INF/services/.+)");

  interface Source {
    InputStream open() throws IOException;
  }

  /**
   * A text file, named in lower case; {@code isTopLevel} if it is in a given path itself, not in an
   * archive within one.
   */
  record Resource(String name, boolean isTopLevel, Source source) {
    String readText() throws IOException {
      try (InputStream in = source.open()) {
        return new String(in.readNBytes(MAX_FILE_BYTES), StandardCharsets.UTF_8)
            .replace('\u00A0', ' ');
      }
    }
  }

  private final Map<String, Source> sources = new LinkedHashMap<>();
  private final List<Resource> resources = new ArrayList<>();
  private final List<String> webClassNames = new ArrayList<>();
  private final List<String> firstPathClassNames = new ArrayList<>();
  private boolean isFirstPath = true;
  private final List<ZipFile> archives = new ArrayList<>();
  private final Consumer<String> progress;
  private @Nullable String mainClass;
  private long remainingUnpackBytes;

  private ClassPath(Consumer<String> progress) {
    this.progress = progress;
  }

  static ClassPath open(List<Path> paths, Consumer<String> progress) throws IOException {
    ClassPath classPath = new ClassPath(progress);
    try {
      for (Path path : paths) {
        classPath.addPath(path);
        classPath.isFirstPath = false;
      }
      if (classPath.sources.isEmpty()) {
        throw new IOException(
            "No class files in "
                + paths.getFirst()
                + ". Specify the built application: its jar, war or directory of classes.");
      }
      return classPath;
    } catch (IOException | RuntimeException e) {
      classPath.close();
      throw e;
    }
  }

  Set<String> getClassNames() {
    return Collections.unmodifiableSet(sources.keySet());
  }

  List<Resource> getResources() {
    return resources;
  }

  /** Returns the classes under {@code BOOT-INF/classes} or {@code WEB-INF/classes}. */
  List<String> getWebClassNames() {
    return webClassNames;
  }

  /** Returns the classes of the first path, without those of the archives in it. */
  List<String> getFirstPathClassNames() {
    return firstPathClassNames;
  }

  /** Returns the main class in the manifest of the first path, if that is an archive. */
  Optional<String> getMainClass() {
    return Optional.ofNullable(mainClass);
  }

  /**
   * Returns a class file of the application or the JDK, or null. Its version is set to Java 17,
   * because parsers reject versions newer than their own.
   */
  byte @Nullable [] readClassBytes(String name) throws IOException {
    Source source = sources.get(name);
    try (InputStream in =
        source != null
            ? source.open()
            : ClassLoader.getPlatformClassLoader()
                .getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (in == null) {
        return null;
      }
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES);
      if (bytes.length == MAX_FILE_BYTES || bytes.length < MAJOR_VERSION_OFFSET + 2) {
        throw new IOException(name + " is not a class file");
      }
      ByteBuffer.wrap(bytes).putChar(MAJOR_VERSION_OFFSET, (char) JAVA_17_VERSION);
      return bytes;
    }
  }

  @Override
  public void close() throws IOException {
    for (ZipFile archive : archives) {
      archive.close();
    }
  }

  private void addPath(Path path) throws IOException {
    if (!Files.exists(path)) {
      throw new NoSuchFileException(path.toString());
    }
    if (!Files.isDirectory(path)) {
      addArchive(path, /* isTopLevel= */ true);
      return;
    }
    List<Path> files;
    try (Stream<Path> tree = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      files = tree.filter(Files::isRegularFile).sorted().toList();
    }
    for (Path file : files) {
      String name = path.relativize(file).toString().replace('\\', '/');
      if (isArchive(name)) {
        addArchive(file, /* isTopLevel= */ false);
      } else {
        addEntry(name, /* isTopLevel= */ true, () -> Files.newInputStream(file));
      }
    }
  }

  private void addArchive(Path file, boolean isTopLevel) throws IOException {
    remainingUnpackBytes = MAX_EXPANSION_RATIO * Files.size(file);
    ZipFile archive;
    try {
      archive = indexArchive(file, file.toString(), 0, isTopLevel);
    } catch (ZipException e) {
      throw new IOException(
          file
              + " is not a jar, or is truncated. Specify the application's jar, war or directory of classes.",
          e);
    }
    ZipEntry manifest = archive.getEntry(JarFile.MANIFEST_NAME);
    if (isFirstPath && isTopLevel && manifest != null) {
      try (InputStream in = archive.getInputStream(manifest)) {
        Attributes attributes = new Manifest(in).getMainAttributes();
        String startClass = attributes.getValue("Start-Class");
        mainClass =
            startClass != null ? startClass : attributes.getValue(Attributes.Name.MAIN_CLASS);
      }
    }
  }

  private ZipFile indexArchive(Path file, String displayName, int nesting, boolean isTopLevel)
      throws IOException {
    progress.accept("Reading " + displayName);
    ZipFile archive =
        new ZipFile(
            file.toFile(),
            nesting == 0 ? ZipFile.OPEN_READ : ZipFile.OPEN_READ | ZipFile.OPEN_DELETE);
    archives.add(archive);
    List<? extends ZipEntry> entries = Collections.list(archive.entries());
    entries.forEach(
        entry -> addEntry(entry.getName(), isTopLevel, () -> archive.getInputStream(entry)));
    for (ZipEntry entry : entries) {
      if (nesting < MAX_NESTING && isArchive(entry.getName())) {
        addNested(archive, entry, displayName + "!/" + entry.getName(), nesting + 1);
      }
    }
    return archive;
  }

  private void addNested(ZipFile archive, ZipEntry entry, String displayName, int nesting)
      throws IOException {
    Path copy = Files.createTempFile("inorder-scan", ".jar");
    try {
      try (InputStream in = archive.getInputStream(entry);
          OutputStream out = Files.newOutputStream(copy)) {
        byte[] buffer = new byte[1 << 16];
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
          remainingUnpackBytes -= count;
          if (remainingUnpackBytes < 0) {
            throw new IOException(
                displayName
                    + " unpacks to over "
                    + MAX_EXPANSION_RATIO
                    + " times the size of its archive. Unpack it and specify the directory.");
          }
          out.write(buffer, 0, count);
        }
      }
      indexArchive(copy, displayName, nesting, /* isTopLevel= */ false);
    } catch (ZipException _) {
      // A resource with an archive's extension: the application cannot load classes from it either.
    } finally {
      // OPEN_DELETE removes only a copy that was opened successfully.
      copy.toFile().delete();
    }
  }

  private void addEntry(String entry, boolean isTopLevel, Source source) {
    if (!entry.endsWith(".class")) {
      if (RESOURCE.matcher(entry).matches()) {
        resources.add(new Resource(entry.toLowerCase(Locale.ROOT), isTopLevel, source));
      }
    } else if (!entry.endsWith("-info.class") && !entry.startsWith("META-INF/")) {
      boolean hasPrefix = entry.contains("classes/");
      String path = hasPrefix ? CLASSES_DIRECTORY.matcher(entry).replaceFirst("") : entry;
      String name = path.substring(0, path.length() - ".class".length()).replace('/', '.');
      sources.putIfAbsent(name, source);
      if (hasPrefix && WEB_CLASSES.matcher(entry).matches()) {
        webClassNames.add(name);
      }
      if (isFirstPath && isTopLevel) {
        firstPathClassNames.add(name);
      }
    }
  }

  private static boolean isArchive(String name) {
    String extension = name.substring(Math.max(0, name.length() - 4)).toLowerCase(Locale.ROOT);
    return extension.equals(".jar") || extension.equals(".war") || extension.equals(".ear");
  }
}
