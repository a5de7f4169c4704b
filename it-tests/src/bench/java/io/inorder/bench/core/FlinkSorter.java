package io.inorder.bench.core;

import java.util.List;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.util.CollectorOutput;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.keyselector.EmptyRowDataKeySelector;
import org.apache.flink.table.runtime.operators.sort.RowTimeSortOperator;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;

/**
 * The operator behind Flink SQL's {@code ORDER BY rowtime}, on heap state. It is called directly:
 * no network, no serialization, no checkpoints, and its one key is set once a batch.
 */
final class FlinkSorter extends BenchmarkedSorter {
  private final RowTimeSortOperator operator =
      new RowTimeSortOperator(InternalTypeInfo.ofFields(new BigIntType()), 0, null);
  private final KeyedOneInputStreamOperatorTestHarness<RowData, RowData, RowData> task;
  private final StreamRecord<RowData> streamRecord = new StreamRecord<>(new Event());

  FlinkSorter(Trace trace) throws Exception {
    super(trace);
    var key = EmptyRowDataKeySelector.INSTANCE;
    task = new KeyedOneInputStreamOperatorTestHarness<>(operator, key, key.getProducedType());
    task.setStateBackend(new HashMapStateBackend());
    task.setOutputCreator(_ ->
        new CollectorOutput<>(List.of()) {
          @Override
          public void collect(StreamRecord<RowData> row) {
            release(row.getValue());
          }

          @Override
          public void emitWatermark(Watermark watermark) {}
        });
    task.open();
  }

  @Override
  void accept(Event[] events, int fromIndex, long nowTicks) throws Exception {
    operator.setKeyContextElement1(streamRecord);
    for (int row = fromIndex; row < fromIndex + trace.batchSize; row++) {
      operator.processElement(streamRecord.replace(events[row]));
    }
    operator.processWatermark(new Watermark(nowTicks - trace.windowTicks));
  }

  @Override
  public void close() {
    try {
      task.close();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
