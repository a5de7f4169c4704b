package io.inorder.bench.core;

import com.sun.management.ThreadMXBean;
import io.inorder.bench.InterleavedBenchmark;
import io.inorder.bench.MarkdownTable;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** Measures each sorter's retained bytes per buffered record and allocated bytes per record. */
class CoreMemoryBenchmark {
  private static final int MIN_TOTAL_ROWS = 1_000_000;
  private static final int MEASURED_ROWS = 100_000;
  private static final int NOISE_BYTES = 10_000;

  private record Bytes(double retained, double allocated) {}

  @Test
  void measureMemory() throws Exception {
    var table =
        new MarkdownTable(
            "Core, bytes retained per buffered record / allocated per record",
            "Stream/buffered/unit",
            BenchmarkedSorter.BUFFER,
            BenchmarkedSorter.CORE,
            BenchmarkedSorter.FLINK,
            BenchmarkedSorter.BASELINE);
    var streams = Trace.getNames().stream().filter(name -> name.endsWith("/ms")).toList();
    for (String name : BenchmarkedSorter.NAMES) {
      // Loads classes, whose memory would count against the first stream.
      measureBytes(name, Trace.load(streams.get(0)));
    }
    for (String stream : InterleavedBenchmark.selectCases(streams)) {
      Trace trace = Trace.load(stream);
      var benchmark = new InterleavedBenchmark<Bytes>();
      BenchmarkedSorter.NAMES.forEach(name -> benchmark.add(name, () -> measureBytes(name, trace)));
      benchmark.run(1);
      List<Object> row = new ArrayList<>(List.of(stream));
      for (String name : benchmark.getNames()) {
        row.add(
            benchmark.getSamples(name, Bytes::retained).format(1)
                + " / "
                + benchmark.getSamples(name, Bytes::allocated).format(1));
      }
      table.addRow(row.toArray());
    }
    table.print();
  }

  private static Bytes measureBytes(String name, Trace trace) throws Exception {
    List<BenchmarkedSorter> copies = new ArrayList<>();
    // Many instances of a small buffer outweigh the JVM's unrelated allocations.
    for (int rows = 0; rows < MIN_TOTAL_ROWS; rows += trace.timestamps.length) {
      copies.add(BenchmarkedSorter.create(name, trace));
    }
    long initialBytes = getStableLiveBytes();
    var thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long allocated = 0;
    for (BenchmarkedSorter sorter : copies) {
      sorter.feedAndVerifyCycle();
      sorter.feedRows(trace.timestamps.length);
      allocated -= thread.getCurrentThreadAllocatedBytes();
      sorter.feedRows(MEASURED_ROWS);
      allocated += thread.getCurrentThreadAllocatedBytes();
    }
    double retained = (double) (getStableLiveBytes() - initialBytes);
    long bufferedCount = copies.stream().mapToLong(BenchmarkedSorter::getBufferedCount).sum();
    copies.forEach(BenchmarkedSorter::close);
    return new Bytes(retained / bufferedCount, (double) allocated / MEASURED_ROWS / copies.size());
  }

  /**
   * Repeats until stable, since finalizers release a closed Flink task over several collections.
   */
  private static long getStableLiveBytes() throws JMException, InterruptedException {
    long bytes = getLiveBytes();
    for (long before = Long.MAX_VALUE; before - bytes > NOISE_BYTES; bytes = getLiveBytes()) {
      before = bytes;
      Thread.sleep(50);
    }
    return bytes;
  }

  /** Returns the class histogram's total, which is exact, unlike heap usage. */
  private static long getLiveBytes() throws JMException {
    String histogram =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {new String[0]},
                new String[] {String[].class.getName()})
            .toString()
            .strip();
    return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
  }
}
