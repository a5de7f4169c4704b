package io.inorder.intercept.jdbc.deferred;

import static java.util.Objects.requireNonNull;

import io.inorder.intercept.jdbc.dialect.Parameter;
import io.inorder.intercept.jdbc.dialect.PreparedRow;
import io.inorder.intercept.jdbc.dialect.Row;
import io.inorder.intercept.jdbc.dialect.Setter;
import io.inorder.intercept.jdbc.dialect.Shape;
import io.inorder.intercept.jdbc.sql.Identifier;
import io.inorder.intercept.jdbc.sql.Insert;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import io.inorder.intercept.jdbc.sql.RowTemplate;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Stores rows as docs/formats.md specifies: their SQL, and the application's setter calls. */
final class RowCodec {
  static final int VERSION = 1;

  /** A setter is stored as its index, so this list may only grow at its end. */
  private static final List<Setter> SETTERS =
      List.of(
          Setter.NULL,
          Setter.BOOLEAN,
          Setter.BYTE,
          Setter.SHORT,
          Setter.INT,
          Setter.LONG,
          Setter.FLOAT,
          Setter.DOUBLE,
          Setter.DECIMAL,
          Setter.STRING,
          Setter.NATIONAL_STRING,
          Setter.BYTES,
          Setter.DATE,
          Setter.TIME,
          Setter.TIMESTAMP,
          Setter.ARRAY,
          Setter.OBJECT,
          Setter.TYPED_OBJECT);

  private static final Map<Setter, Integer> SETTER_INDEXES = new EnumMap<>(Setter.class);
  private static final int TIME_ZONE_FLAG = 0x40;

  static {
    SETTERS.forEach(setter -> SETTER_INDEXES.put(setter, SETTER_INDEXES.size()));
  }

  private final ByteSink out;
  private @Nullable RowLayout lastLayout;
  private @Nullable RowTemplate lastTemplate;
  private @Nullable TimeZone checkedTimeZone;

  private RowCodec(int rowCount) {
    out = new ByteSink(256 + 96 * rowCount);
    out.putByte(VERSION);
  }

  /**
   * Returns {@code rows} as parts of one array. Throws {@link IllegalArgumentException} if a value
   * has no stored form.
   */
  static BufferedRow[] encodeRows(List<PreparedRow> rows, Function<Shape, RowLayout> layouts) {
    RowCodec codec = new RowCodec(rows.size());
    int[] offsets = new int[2 * rows.size()];
    RowLayout[] rowLayouts = new RowLayout[rows.size()];
    for (int i = 0; i < rowLayouts.length; i++) {
      Row row = rows.get(i).row();
      rowLayouts[i] = layouts.apply(rows.get(i).shape());
      codec.writeSql(rowLayouts[i], row.template());
      offsets[2 * i] = codec.out.size();
      for (Parameter parameter : row.parameters()) {
        codec.writeParameter(requireNonNull(parameter));
      }
      offsets[2 * i + 1] = codec.out.size();
    }
    byte[] data = codec.out.toArray();
    BufferedRow[] buffered = new BufferedRow[rowLayouts.length];
    Arrays.setAll(
        buffered,
        i ->
            new BufferedRow(
                rowLayouts[i],
                rows.get(i).row().template(),
                data,
                offsets[2 * i],
                offsets[2 * i + 1],
                rows.get(i).encoded()));
    return buffered;
  }

  /** Returns the stored form of rows that may belong to different calls. */
  static byte[] concatenateRows(List<BufferedRow> rows) {
    RowCodec codec = new RowCodec(rows.size());
    for (BufferedRow row : rows) {
      int length = row.end() - row.offset();
      codec.writeSql(row.layout(), row.template());
      codec.out.reserve(length).put(row.data(), row.offset(), length);
    }
    return codec.out.toArray();
  }

  /** Throws {@link IllegalArgumentException} if {@code data} has another version. */
  static List<BufferedRow> decodeRows(byte[] data, Function<List<Identifier>, RowLayout> layouts) {
    ByteBuffer in = ByteBuffer.wrap(data);
    checkVersion(in);
    List<BufferedRow> rows = new ArrayList<>();
    RowLayout layout = null;
    RowTemplate template = null;
    while (in.hasRemaining()) {
      if (in.get() != 0) {
        String sql = "INSERT INTO t (" + ByteSink.getText(in) + ") VALUES " + ByteSink.getText(in);
        Insert insert = requireNonNull(ParsedSql.parse(sql).insert());
        layout = layouts.apply(insert.columns());
        template = insert.rows().getFirst();
      }
      int offset = in.position();
      readRow(in, requireNonNull(template));
      rows.add(
          new BufferedRow(requireNonNull(layout), template, data, offset, in.position(), null));
    }
    return rows;
  }

  static void checkVersion(ByteBuffer in) {
    int version = in.get();
    if (version != VERSION) {
      throw new IllegalArgumentException(
          "the rows are in format %d and this agent reads format %d; run the agent that wrote them"
              .formatted(version, VERSION));
    }
  }

  static Row readRow(ByteBuffer in, RowTemplate template) {
    Parameter[] parameters = new Parameter[template.parameterCount()];
    for (int i = 0; i < parameters.length; i++) {
      int header = in.get();
      int sqlType = in.getInt();
      TimeZone timeZone =
          (header & TIME_ZONE_FLAG) == 0 ? null : TimeZone.getTimeZone(ByteSink.getText(in));
      parameters[i] =
          new Parameter(
              SETTERS.get(header & ~TIME_ZONE_FLAG), ValueCodec.readValue(in), sqlType, timeZone);
    }
    return new Row(template, parameters);
  }

  @SuppressWarnings("ReferenceEquality") // Equal objects only repeat the text.
  private void writeSql(RowLayout layout, RowTemplate template) {
    boolean isNew = layout != lastLayout || template != lastTemplate;
    out.putByte(isNew ? 1 : 0);
    if (isNew) {
      out.putText(layout.columnList());
      out.putText(template.sql());
      lastLayout = layout;
      lastTemplate = template;
    }
  }

  private void writeParameter(Parameter parameter) {
    TimeZone timeZone = parameter.timeZone();
    int header =
        requireNonNull(SETTER_INDEXES.get(parameter.setter()))
            | (timeZone == null ? 0 : TIME_ZONE_FLAG);
    out.reserve(5).put((byte) header).putInt(parameter.sqlType());
    if (timeZone != null) {
      if (!timeZone.equals(checkedTimeZone)
          && !timeZone.hasSameRules(TimeZone.getTimeZone(timeZone.getID()))) {
        throw new IllegalArgumentException("A calendar's time zone has rules of its own");
      }
      checkedTimeZone = timeZone;
      out.putText(timeZone.getID());
    }
    ValueCodec.writeValue(out, parameter.value());
  }
}
