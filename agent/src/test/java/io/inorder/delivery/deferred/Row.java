package io.inorder.delivery.deferred;

import io.inorder.config.Config;
import io.inorder.config.PipelineConfig;
import io.inorder.delivery.deferred.journal.SerializedValues;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The record type of these tests. */
record Row(long id, long time, int key) {
  private static final int BYTES = 2 * Long.BYTES + Integer.BYTES;

  static PipelineConfig createConfig(Map<String, Object> settings) {
    var text =
        new StringBuilder(
            """
            pipeline.p.writer = com.example.Store#write
            pipeline.p.timestamp = time
            pipeline.p.durability = os
            """);
    settings.forEach((key, value) -> text.append("pipeline.p." + key + " = " + value + "\n"));
    return Config.parse(text.toString()).getPipelines().getFirst();
  }

  static List<Row> listRows(Object[] records) {
    return Arrays.stream(records).map(Row.class::cast).toList();
  }

  static SerializedValues encodeRows(Object[] records) {
    ByteBuffer bytes = ByteBuffer.allocate(records.length * BYTES);
    listRows(records).forEach(row -> bytes.putLong(row.id).putLong(row.time).putInt(row.key));
    return new SerializedValues(bytes.array());
  }

  static Object[] decodeRows(SerializedValues encoded) {
    ByteBuffer bytes = ByteBuffer.wrap(encoded.bytes());
    return Stream.generate(() -> new Row(bytes.getLong(), bytes.getLong(), bytes.getInt()))
        .limit(encoded.size() / BYTES)
        .toArray();
  }
}
