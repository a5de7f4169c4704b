package io.inorder.sample;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Prints saved results side by side. */
@Command(name = "compare", description = "Prints the files saved with --result as one table.")
final class CompareCommand implements Callable<Integer> {
  @Parameters(arity = "1..*", paramLabel = "FILE")
  private List<Path> files = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    List<RunResult> results = new ArrayList<>();
    for (Path file : files) {
      results.add(RunResult.load(file));
    }
    System.out.printf("%n%s", RunResult.formatTable(results));
    return 0;
  }
}
