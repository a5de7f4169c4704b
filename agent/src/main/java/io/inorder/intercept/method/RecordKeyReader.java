package io.inorder.intercept.method;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.intercept.method.codec.CodecException;
import io.inorder.record.RecordPath;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads each record's {@code key} and {@code id}. Thread-safe. */
final class RecordKeyReader {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  private final String pipelineName;
  private final @Nullable RecordPath keyPath;
  private final @Nullable RecordPath idPath;
  private final int laneCount;
  private volatile boolean missingIdLogged;

  RecordKeyReader(PipelineConfig config) {
    this.pipelineName = config.getName();
    this.keyPath = config.get(PipelineKeys.KEY).map(RecordPath::of).orElse(null);
    this.idPath = config.get(PipelineKeys.ID).map(RecordPath::of).orElse(null);
    this.laneCount = config.get(PipelineKeys.LANES);
  }

  /** Returns each record's lane, or null if there is only one. */
  int @Nullable [] readLanes(@Nullable Object[] records, WriterBinding binding) {
    if (keyPath == null || laneCount == 1) {
      return null;
    }
    int[] lanes = new int[records.length];
    for (int i = 0; i < records.length; i++) {
      long mixedHash =
          Integer.toUnsignedLong(hashKey(keyPath.read(records[i]), binding) * 0x9E3779B9);
      lanes[i] = (int) ((mixedHash * laneCount) >>> Integer.SIZE);
    }
    return lanes;
  }

  /** Equal keys must share a lane, even if their class hashes by identity. */
  private static int hashKey(@Nullable Object key, WriterBinding binding) {
    if (key instanceof Number number) {
      return Long.hashCode(number.longValue());
    }
    if (key == null || key instanceof String || key instanceof Enum) {
      return Objects.hashCode(key);
    }
    try {
      return Arrays.hashCode(binding.getCodec().encodeId(key));
    } catch (CodecException _) {
      // Keys that cannot be serialized share one lane, which preserves their order.
      return 0;
    }
  }

  /** Returns null without {@code id}. A record with a null id is never a duplicate. */
  byte @Nullable [] @Nullable [] readIds(@Nullable Object[] records, WriterBinding binding)
      throws CodecException {
    if (idPath == null) {
      return null;
    }
    byte[] @Nullable [] ids = new byte[records.length][];
    for (int i = 0; i < records.length; i++) {
      Object id = idPath.read(records[i]);
      if (id != null) {
        ids[i] = binding.getCodec().encodeId(id);
      } else if (records[i] != null && !missingIdLogged) {
        missingIdLogged = true;
        log.warn(
            "Pipeline {}: a record has no id, so its duplicates are written too: {}",
            pipelineName,
            idPath.explainNull(records[i]));
      }
    }
    return ids;
  }
}
