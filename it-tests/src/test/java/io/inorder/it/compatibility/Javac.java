package io.inorder.it.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.ToolProvider;

/** Compiles fixtures that cannot be built with the tests, next to their source. */
public final class Javac {
  private Javac() {}

  public static void compile(Path source, String text, String... options) throws IOException {
    Files.writeString(source, text);
    List<String> arguments = new ArrayList<>(List.of(options));
    arguments.addAll(
        List.of("-nowarn", "-proc:none", "-d", source.getParent().toString(), source.toString()));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, arguments.toArray(String[]::new)))
        .isZero();
  }
}
