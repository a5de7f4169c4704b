package io.inorder.intercept.jdbc.deferred;

import static java.util.Objects.requireNonNull;

import io.inorder.intercept.jdbc.dialect.PreparedRow;
import io.inorder.intercept.jdbc.sql.RowTemplate;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row in the buffer. It keeps its parameters only in their stored form, which bounds its size.
 *
 * @param data the stored form of its call, in which its parameters extend from {@code offset} to
 *     {@code end}
 * @param encoded the row in the dialect's bulk format, or null
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record BufferedRow(
    RowLayout layout,
    RowTemplate template,
    byte[] data,
    int offset,
    int end,
    byte @Nullable [] encoded) {
  PreparedRow decodeRow() {
    return new PreparedRow(
        layout.shape(),
        RowCodec.readRow(ByteBuffer.wrap(data, offset, end - offset), template),
        null);
  }

  static List<BufferedRow> castAll(@Nullable Object[] records) {
    return Arrays.stream(records).map(record -> (BufferedRow) requireNonNull(record)).toList();
  }
}
