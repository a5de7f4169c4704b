package io.inorder.it.sqlclients;

/** A number of rows, and the other load options of the sql-apps module. */
public record SqlLoad(String name, int rowCount, String options) {
  /** Four workers take events alternately from a FIFO queue. */
  public static final SqlLoad OVERLAPPING =
      new SqlLoad("overlapping", 1_000, "--rate 1000 --lookup-millis 20");

  /** Batches are disjoint in time, and a lookup reorders them. */
  public static final SqlLoad CONSECUTIVE =
      new SqlLoad(
          "consecutive", 500, "--rate 500 --consecutive --linger-millis 20 --lookup-millis 60");

  public static final SqlLoad SINGLE_ROWS =
      new SqlLoad("single-rows", 400, "--rate 200 --workers 8 --batch-size 1 --lookup-millis 15");

  public SqlLoad withRowCount(int count) {
    return new SqlLoad(name, count, options);
  }

  /** Returns this load with 2% of events enqueued up to 15 ms after their timestamp. */
  public SqlLoad withLateEvents() {
    return new SqlLoad(
        name + "-late", rowCount, options + " --late-fraction 0.02 --late-millis 15");
  }
}
