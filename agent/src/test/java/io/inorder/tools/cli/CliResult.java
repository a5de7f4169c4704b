package io.inorder.tools.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.jr.ob.JSON;

/** One run of the command line, in this JVM. */
record CliResult(int exitCode, String out, String err) {
  static CliResult of(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] args = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
    int exitCode = Cli.run(args, new PrintWriter(out), new PrintWriter(err));
    return new CliResult(exitCode, out.toString(), err.toString());
  }

  Map<String, Object> parseJson() throws IOException {
    assertThat(exitCode).as(err).isNotEqualTo(Cli.EXIT_ERROR);
    return JSON.std.mapFrom(out);
  }

  /** The one line that a failure prints. */
  String getErrorLine() {
    assertThat(exitCode).as(out).isEqualTo(Cli.EXIT_ERROR);
    assertThat(out).isEmpty();
    assertThat(err).startsWith("error: ").hasLineCount(1);
    return err;
  }
}
