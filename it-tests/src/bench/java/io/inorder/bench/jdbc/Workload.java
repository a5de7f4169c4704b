package io.inorder.bench.jdbc;

/** The loads of {@link TableBenchmark}. Each has tables and threads of its own. */
enum Workload {
  BATCH_500(500),
  BATCH_50(50),
  BATCH_1(1),
  /** A table with 20 columns, and two indexes besides its primary key. */
  WIDE_500(500),
  WIDE_50(50),
  WIDE_1(1),
  /** Each round trip takes 1 ms more. */
  DELAYED_500(500),
  DELAYED_50(50),
  DELAYED_1(1),
  /** 26,000 rows/s are offered. */
  PACED_500(500),
  PACED_50(50),
  /** Consecutive batches go into different tables. */
  TABLES_100(50, 4, 100),
  TABLES_1000(50, 4, 1000),
  CALLERS_200_BATCH_50(50, 200, 1),
  CALLERS_200_BATCH_1(1, 200, 1);

  /** A batch of 1 is a single row under auto-commit. */
  final int batchSize;

  final int workerCount;
  final int tableCount;

  Workload(int batchSize) {
    this(batchSize, batchSize == 1 ? 8 : 4, 1);
  }

  Workload(int batchSize, int workerCount, int tableCount) {
    this.batchSize = batchSize;
    this.workerCount = workerCount;
    this.tableCount = tableCount;
  }

  boolean isWide() {
    return name().startsWith("WIDE");
  }

  boolean isDelayed() {
    return name().startsWith("DELAYED");
  }

  boolean isPaced() {
    return name().startsWith("PACED");
  }
}
