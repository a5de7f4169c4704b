package io.inorder.bench.endtoend;

import io.inorder.bench.InterleavedBenchmark;
import io.inorder.bench.MarkdownTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Measures each writer signature with the journal enabled, at a base size and ten times that. */
class ShapesBenchmark {
  /** {@code scaledProperty} is the system property of {@link PathApp} that is multiplied by ten. */
  private record Shape(
      String writer, int batchSize, String scaledProperty, int baseValue, List<String> settings) {
    Shape(String writer, String scaledProperty, int baseValue, List<String> settings) {
      this(writer, 500, scaledProperty, baseValue, settings);
    }
  }

  private static final Map<String, Shape> SHAPES =
      new TreeMap<>(
          Map.of(
              "List of 500 rows",
              new Shape("write", "batch", 500, List.of()),
              "Wrapper of 500 rows",
              new Shape("writeEnvelope", "batch", 500, List.of("records=rows")),
              "One row a call, 200 in flight, no fsync",
              new Shape("writeOne", "batch", 100, List.of("durability=os")),
              "One row a call, 200 in flight",
              new Shape("writeOne", "batch", 100, List.of()),
              "JSON path behind 200 bytes",
              new Shape("write", "json", 200, List.of("timestamp=json.at.micros")),
              "Lists of 500 with id",
              new Shape("write", "batch", 500, List.of("id=id")),
              "Streams: 100, lists of 50, no journal",
              new Shape("writeTo", 50, "keys", 100, List.of("durability=none")),
              "Callers: 20, lists of 50, no journal",
              new Shape("write", 50, "callers", 20, List.of("durability=none")),
              "Callers: 20, lists of 50",
              new Shape("write", 50, "callers", 20, List.of()),
              "Keys: 10,000 on 4 lanes",
              new Shape("write", "keys", 10_000, List.of("key=key", "lanes=4"))));

  @TempDir Path directory;

  @Test
  void measureAtBaseAndTenfoldSize() throws Exception {
    var table =
        new MarkdownTable(
            "Writer signatures, ns per record",
            "Base size",
            "Elapsed",
            "CPU",
            "Elapsed at ten times",
            "CPU at ten times",
            "CPU, tenfold / base");
    for (String name : InterleavedBenchmark.selectCases(List.copyOf(SHAPES.keySet()))) {
      var benchmark =
          new InterleavedBenchmark<RunTiming>()
              .add("base", () -> runShape(SHAPES.get(name), 1))
              .add("large", () -> runShape(SHAPES.get(name), 10))
              .run(2);
      table.addRow(
          name,
          benchmark.getSamples("base", RunTiming::wallNanos).format(0),
          benchmark.getSamples("base", RunTiming::cpuNanos).format(0),
          benchmark.getSamples("large", RunTiming::wallNanos).format(0),
          benchmark.getSamples("large", RunTiming::cpuNanos).format(0),
          benchmark.getRatio("large", "base", RunTiming::cpuNanos).formatWithRange(2));
    }
    table.print();
  }

  private RunTiming runShape(Shape shape, int factor) throws Exception {
    return RunTiming.of(
        RunTiming.createJvmWithAgent(directory, shape.writer, shape.settings.toArray(String[]::new))
            .property("batch", shape.batchSize)
            .property(shape.scaledProperty, shape.baseValue * factor),
        true);
  }
}
