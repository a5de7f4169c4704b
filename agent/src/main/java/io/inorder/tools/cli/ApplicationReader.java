package io.inorder.tools.cli;

import io.inorder.tools.scan.ApplicationClasses;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** Opens an application for {@code scan} and {@code check}. */
final class ApplicationReader {
  static final String HELP =
      "The application: jars (including fat jars), wars, or directories of classes or jars.";

  private ApplicationReader() {}

  /**
   * Applies {@code action} to the classes in {@code paths}, then reports unreadable class files.
   */
  static <T> T read(List<Path> paths, CommandOutput output, Function<ApplicationClasses, T> action)
      throws IOException {
    try (ApplicationClasses application = ApplicationClasses.open(paths, output::printProgress)) {
      T result = action.apply(application);
      List<String> damagedFileNames = application.getDamagedFileNames();
      if (!damagedFileNames.isEmpty()) {
        output.printNote(
            "Skipped "
                + damagedFileNames.size()
                + " damaged file(s), such as "
                + damagedFileNames.getFirst()
                + ".");
      }
      return result;
    }
  }
}
