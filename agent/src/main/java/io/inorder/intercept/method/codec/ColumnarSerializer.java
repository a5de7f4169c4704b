package io.inorder.intercept.method.codec;

import io.inorder.jvm.ClassValues;
import io.inorder.record.InstanceFactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.nio.BufferOverflowException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Serializes a batch of one flat class, the common case, column by column. This avoids Fory, whose
 * class loading and JIT compilation cost as much CPU time as journaling millions of records.
 */
final class ColumnarSerializer {
  private static final ClassValue<@Nullable ColumnarSerializer> SERIALIZER_BY_CLASS =
      ClassValues.of(type -> createIfFlat(ClassMetadata.of(type)));

  private static final int ESTIMATED_FIXED_BYTES = 256;
  private static final int MAX_ESTIMATED_BYTES = 64 << 20;

  /** {@code getter} takes an {@code Object}, and returns a long, double or int unboxed. */
  private record Column(String name, ColumnType type, boolean nullable, MethodHandle getter) {}

  final ClassMetadata metadata;
  private final List<Column> columns;

  /** An overestimate, since a buffer overflow repeats the work. Data races are benign. */
  private int estimatedBytesPerValue;

  private ColumnarSerializer(ClassMetadata metadata, List<Column> columns) {
    this.metadata = metadata;
    this.columns = columns;
  }

  /** Returns null unless every field of {@code type} has a {@link ColumnType}. */
  static @Nullable ColumnarSerializer of(Class<?> type) {
    return SERIALIZER_BY_CLASS.get(type);
  }

  /** Returns null unless all {@code values} are non-null instances of one such class. */
  static @Nullable ColumnarSerializer of(@Nullable Object[] values) {
    Object first = values.length == 0 ? null : values[0];
    if (first == null) {
      return null;
    }
    for (Object value : values) {
      if (value == null || value.getClass() != first.getClass()) {
        return null;
      }
    }
    return of(first.getClass());
  }

  /** Returns {@code header} followed by the serialized {@code values}. */
  byte[] write(byte[] header, @Nullable Object[] values) {
    int capacity =
        header.length
            + ESTIMATED_FIXED_BYTES
            + Math.min(MAX_ESTIMATED_BYTES / values.length, estimatedBytesPerValue) * values.length;
    while (true) {
      ByteBuffer out = ByteBuffer.allocate(capacity).put(header);
      try {
        ColumnType.putText(out, metadata.type.getName());
        out.putInt(values.length).putInt(columns.size());
        for (Column column : columns) {
          writeColumn(column, values, out);
        }
        int bytesPerValue = (out.position() - header.length) / values.length;
        estimatedBytesPerValue = bytesPerValue + bytesPerValue / 4 + 1;
        return Arrays.copyOf(out.array(), out.position());
      } catch (BufferOverflowException e) {
        capacity = Math.multiplyExact(capacity, 2);
      }
    }
  }

  /**
   * Creates instances of the current class, whose compatibility the manifest check has verified.
   */
  static Object[] read(ByteBuffer in, ClassAllowlist classes) throws ReflectiveOperationException {
    Class<?> type = classes.getAllowedClass(ColumnType.getText(in));
    InstanceFactory factory = InstanceFactory.of(type);
    int count = in.getInt();
    if (count > in.remaining()) {
      throw new BufferUnderflowException();
    }
    @Nullable Object[][] rows = new Object[count][];
    Arrays.setAll(rows, _ -> factory.newDefaultValues());
    for (int remaining = in.getInt(); remaining > 0; remaining--) {
      readColumn(in, ClassMetadata.of(type).getFieldIndex(ColumnType.getText(in)), factory, rows);
    }
    Object[] values = new Object[count];
    for (int i = 0; i < count; i++) {
      values[i] = factory.newInstance(rows[i]);
    }
    return values;
  }

  private static void writeColumn(Column column, @Nullable Object[] values, ByteBuffer out) {
    ColumnType.putText(out, column.name);
    ColumnType.putText(out, column.type.name());
    out.put((byte) (column.nullable ? 1 : 0));
    MethodHandle getter = column.getter;
    Class<?> valueType = getter.type().returnType();
    try {
      for (Object owner : values) {
        if (valueType == long.class) {
          out.putLong((long) getter.invokeExact(owner));
        } else if (valueType == double.class) {
          out.putDouble((double) getter.invokeExact(owner));
        } else if (valueType == int.class) {
          out.putInt((int) getter.invokeExact(owner));
        } else {
          writeValue(column, (Object) getter.invokeExact(owner), out);
        }
      }
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static void writeValue(Column column, @Nullable Object value, ByteBuffer out) {
    if (column.nullable) {
      out.put((byte) (value == null ? 0 : 1));
    }
    if (value != null) {
      column.type.writer.accept(out, value);
    }
  }

  private static Column createColumn(String name, ColumnType type, Field field) {
    Class<?> declared = field.getType();
    boolean unboxed = declared == long.class || declared == double.class || declared == int.class;
    try {
      MethodHandle getter =
          MethodHandles.lookup()
              .unreflectGetter(field)
              .asType(MethodType.methodType(unboxed ? declared : Object.class, Object.class));
      return new Column(name, type, !declared.isPrimitive(), getter);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void readColumn(
      ByteBuffer in, int fieldIndex, InstanceFactory factory, @Nullable Object[][] rows) {

    ColumnType type = ColumnType.valueOf(ColumnType.getText(in));
    boolean nullable = in.get() != 0;
    for (@Nullable Object[] row : rows) {
      if (!nullable || in.get() != 0) {
        Object value = type.reader.apply(in);
        if (fieldIndex >= 0) {
          row[fieldIndex] =
              type == ColumnType.ENUM
                  ? toEnumConstant(factory.getFields().get(fieldIndex).getType(), value)
                  : value;
        }
      }
    }
  }

  @SuppressWarnings({"rawtypes", "unchecked"}) // The enum is known only at run time.
  private static Object toEnumConstant(Class type, Object name) {
    return Enum.valueOf(type, (String) name);
  }

  private static @Nullable ColumnarSerializer createIfFlat(ClassMetadata metadata) {
    if (metadata.category != TypeCategory.OBJECT
        || metadata.unsupportedReason != null
        || !metadata.fieldBased
        || metadata.fields.isEmpty()
        || metadata.transientFields.length > 0) {
      return null;
    }
    List<Column> columns = new ArrayList<>();
    for (Map.Entry<String, Field> field : metadata.storedFields.entrySet()) {
      ColumnType type = ColumnType.of(field.getValue().getType());
      if (type == null) {
        return null;
      }
      columns.add(createColumn(field.getKey(), type, field.getValue()));
    }
    return new ColumnarSerializer(metadata, columns);
  }
}
