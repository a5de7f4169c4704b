package io.inorder.intercept.jdbc.deferred;

import io.inorder.config.PipelineConfig;
import io.inorder.config.PipelineKeys;
import io.inorder.intercept.jdbc.dialect.PreparedRow;
import io.inorder.intercept.method.codec.IdEncoder;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The lanes and ids of some rows.
 *
 * @param lanes null if there is one lane
 * @param ids null without {@code id}
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record RowIdentities(int @Nullable [] lanes, byte @Nullable [] @Nullable [] ids) {
  private static final RowIdentities NONE = new RowIdentities(null, null);

  /** {@code rows} is called only if the pipeline has lanes or ids. */
  static RowIdentities read(
      PipelineConfig config, KeyColumns columns, Supplier<List<PreparedRow>> rows) {
    boolean hasIds = config.get(PipelineKeys.ID).isPresent();
    boolean hasLanes = config.get(PipelineKeys.LANES) > 1;
    if (!hasIds && !hasLanes) {
      return NONE;
    }
    List<PreparedRow> all = rows.get();
    int[] lanes = new int[all.size()];
    byte[] @Nullable [] ids = new byte[all.size()][];
    for (int i = 0; i < lanes.length; i++) {
      PreparedRow row = all.get(i);
      int[] lane = columns.readLanes(row.shape(), List.of(row.row()));
      lanes[i] = lane == null ? 0 : lane[0];
      int idIndex = columns.findIdColumn(row.shape());
      ids[i] = idIndex < 0 ? null : encodeId(row.row().getValue(idIndex));
    }
    return new RowIdentities(hasLanes ? lanes : null, hasIds ? ids : null);
  }

  /** A number has the same id whichever setter or literal gives it. */
  private static byte @Nullable [] encodeId(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    Object id =
        value instanceof BigDecimal number && number.scale() == 0 ? number.toBigInteger() : value;
    byte[] encoded = IdEncoder.encodeBuiltIn(id);
    if (encoded != null) {
      return encoded;
    }
    ByteSink out = new ByteSink(32);
    out.putByte('v');
    ValueCodec.writeValue(out, id);
    return out.toArray();
  }
}
