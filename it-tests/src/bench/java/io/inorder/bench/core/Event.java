package io.inorder.bench.core;

import org.apache.flink.table.data.utils.JoinedRowData;

/** The record type of all sorters. Flink reads it as a one-column row, without conversion. */
final class Event extends JoinedRowData {
  long timestamp;
  long sequence;

  @Override
  public long getLong(int column) {
    return timestamp;
  }
}
