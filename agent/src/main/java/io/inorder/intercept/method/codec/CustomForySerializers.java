package io.inorder.intercept.method.codec;

import io.inorder.jvm.ModuleAccess;
import io.inorder.record.InstanceFactory;
import java.lang.reflect.Field;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.apache.fory.Fory;
import org.apache.fory.context.ReadContext;
import org.apache.fory.context.WriteContext;
import org.apache.fory.serializer.Serializer;
import org.apache.fory.serializer.collection.CollectionSerializer;
import org.jspecify.annotations.Nullable;

/** Replaces the Fory serializers that are lossy for some values of their type. */
final class CustomForySerializers {
  private CustomForySerializers() {}

  static void register(Fory fory) {
    fory.registerSerializer(ZonedDateTime.class, new ZonedDateTimeSerializer(fory));
    fory.registerSerializer(Locale.class, new LocaleSerializer(fory));
    fory.registerSerializer(List.of().getClass(), new ImmutableListSerializer(fory));
    fory.registerSerializerFactory((_, type) ->
        !TypeCategory.isJdkClass(type)
                && !type.isInterface()
                && ClassMetadata.of(type).hasImmutableConstants()
            ? new ConstantPreservingSerializer(fory, type)
            : null);
  }

  /** Fory's default copies a constant such as {@code Level.INFO}, which is compared by identity. */
  private static final class ConstantPreservingSerializer extends Serializer<Object> {
    private final ClassMetadata metadata;

    @SuppressWarnings("unchecked") // Fory passes only instances of type.
    ConstantPreservingSerializer(Fory fory, Class<?> type) {
      super(fory.getConfig(), (Class<Object>) type);
      metadata = ClassMetadata.of(type);
    }

    @Override
    public void write(WriteContext out, Object value) {
      Field constant = metadata.findConstantField(value);
      out.writeString(constant == null ? "" : ClassMetadata.getQualifiedName(constant));
      if (constant == null) {
        out.getBuffer().writeInt32(metadata.storedFields.size());
        metadata.storedFields.forEach((name, field) -> {
          out.writeString(name);
          out.writeRef(ModuleAccess.readField(field, value));
        });
      }
    }

    @Override
    public @Nullable Object read(ReadContext in) {
      String constant = in.readString();
      if (!constant.isEmpty()) {
        return metadata.getConstant(constant);
      }
      InstanceFactory factory = InstanceFactory.of(metadata.type);
      @Nullable Object[] values = factory.newDefaultValues();
      for (int remaining = in.getBuffer().readInt32(); remaining > 0; remaining--) {
        int fieldIndex = metadata.getFieldIndex(in.readString());
        Object value = in.readRef();
        if (fieldIndex >= 0) {
          values[fieldIndex] = value;
        }
      }
      try {
        return factory.newInstance(values);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /** Fory's default shifts a time in the daylight-saving overlap by one hour. */
  private static final class ZonedDateTimeSerializer extends Serializer<ZonedDateTime> {
    ZonedDateTimeSerializer(Fory fory) {
      super(fory.getConfig(), ZonedDateTime.class);
    }

    @Override
    public void write(WriteContext out, ZonedDateTime time) {
      out.getBuffer().writeInt64(time.toEpochSecond());
      out.getBuffer().writeInt32(time.getNano());
      out.writeString(time.getZone().getId());
    }

    @Override
    public ZonedDateTime read(ReadContext in) {
      return Instant.ofEpochSecond(in.getBuffer().readInt64(), in.getBuffer().readInt32())
          .atZone(ZoneId.of(in.readString()));
    }
  }

  /**
   * Fory's default drops the script and extensions; a language tag alone drops ill-formed parts.
   */
  private static final class LocaleSerializer extends Serializer<Locale> {
    LocaleSerializer(Fory fory) {
      super(fory.getConfig(), Locale.class);
    }

    @Override
    public void write(WriteContext out, Locale locale) {
      boolean needsTag = locale.hasExtensions() || !locale.getScript().isEmpty();
      out.writeString(needsTag ? locale.toLanguageTag() : "");
      out.writeString(locale.getLanguage());
      out.writeString(locale.getCountry());
      out.writeString(locale.getVariant());
    }

    @Override
    public Locale read(ReadContext in) {
      String tag = in.readString();
      Locale baseLocale = Locale.of(in.readString(), in.readString(), in.readString());
      return tag.isEmpty() ? baseLocale : Locale.forLanguageTag(tag);
    }
  }

  /** Fory's default cannot deserialize a list from {@code Stream.toList} that contains null. */
  private static final class ImmutableListSerializer extends CollectionSerializer<Collection<?>> {
    @SuppressWarnings("unchecked") // The class is private to the JDK.
    ImmutableListSerializer(Fory fory) {
      super(
          fory.getTypeResolver(),
          (Class<Collection<?>>) List.of().getClass().asSubclass(Collection.class),
          true);
    }

    @Override
    public Collection<?> newCollection(ReadContext in, boolean elementReadAlwaysAdvances) {
      setNumElements(readCollectionSize(in, in.getBuffer(), elementReadAlwaysAdvances));
      return new ArrayList<>();
    }

    @Override
    @SuppressWarnings("rawtypes") // The raw type is in Fory's signature.
    public Collection<?> onCollectionRead(Collection elements) {
      return ((Collection<?>) elements).stream().toList();
    }
  }
}
