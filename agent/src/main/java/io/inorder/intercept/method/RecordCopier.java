package io.inorder.intercept.method;

import io.inorder.config.PipelineConfig;
import io.inorder.delivery.deferred.JournalRequirement;
import io.inorder.delivery.deferred.RecordSnapshot;
import io.inorder.delivery.deferred.journal.SerializedValues;
import io.inorder.intercept.method.codec.CodecException;
import io.inorder.intercept.method.codec.RecordCodec;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies a call's records for buffering, and estimates their size. Thread-safe. */
final class RecordCopier {
  private static final Logger log = LoggerFactory.getLogger("inorder");

  /** Immutable records are not copied, so their size is sampled. */
  private static final int CALLS_PER_SAMPLE = 64;

  private static final int SAMPLE_SIZE = 16;
  private static final int DEFAULT_RECORD_BYTES = 1024;

  /**
   * Cannot be copied, and are known to be created for each event. Log4j, for one, reuses its own.
   */
  private static final Set<String> SINGLE_USE_TYPES =
      Set.of("ch.qos.logback.classic.spi.LoggingEvent");

  private final String pipelineName;

  private final Set<String> sourceTypes = ConcurrentHashMap.newKeySet();
  private final Set<String> unserializableTypes = ConcurrentHashMap.newKeySet();

  // Not synchronized: a race loses one sample at most.
  private int callCount;
  private int recordBytes = DEFAULT_RECORD_BYTES;

  RecordCopier(PipelineConfig config) {
    this.pipelineName = config.getName();
  }

  /** A source creates a new object for each message, so records of this type are never reused. */
  void addSourceType(Class<?> recordType) {
    sourceTypes.add(recordType.getName());
  }

  /** Throws if the records cannot be copied, unless they may be held by reference. */
  RecordSnapshot takeSnapshot(
      @Nullable Object[] records, RecordCodec codec, JournalRequirement requirement)
      throws CodecException {
    if (requirement == JournalRequirement.REQUIRED) {
      return copyRecords(records, codec);
    }
    if (!unserializableTypes.isEmpty() && unserializableTypes.contains(getTypeName(records))) {
      return new RecordSnapshot(records, null, (long) DEFAULT_RECORD_BYTES * records.length);
    }
    boolean immutable = codec.areImmutable(records);
    try {
      if (!immutable || requirement == JournalRequirement.IF_POSSIBLE) {
        return copyRecords(records, codec);
      }
      if (callCount++ % CALLS_PER_SAMPLE == 0) {
        int count = Math.min(SAMPLE_SIZE, records.length);
        recordBytes = codec.encode(Arrays.copyOf(records, count)).size() / count;
      }
    } catch (CodecException e) {
      if (!immutable
          && !SINGLE_USE_TYPES.contains(getTypeName(records))
          && !sourceTypes.contains(getTypeName(records))) {
        throw e;
      }
      if (unserializableTypes.add(getTypeName(records)) && !immutable) {
        log.warn(
            "Pipeline {}: records are held by reference, so callers must not modify them after the"
                + " call: {}",
            pipelineName,
            e.getMessage());
      }
    }
    return new RecordSnapshot(records, null, (long) recordBytes * records.length);
  }

  private static RecordSnapshot copyRecords(@Nullable Object[] records, RecordCodec codec)
      throws CodecException {
    SerializedValues encoded = codec.encode(records);
    return new RecordSnapshot(codec.createSnapshot(records, encoded), encoded, encoded.size());
  }

  private static String getTypeName(@Nullable Object[] records) {
    Object first = records[0];
    return first == null ? "" : first.getClass().getName();
  }
}
