package io.inorder.intercept.method;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.inorder.config.Config;
import io.inorder.delivery.deferred.JournalRequirement;
import io.inorder.intercept.method.codec.CodecException;
import io.inorder.intercept.method.codec.RecordCodec;
import org.junit.jupiter.api.Test;

class RecordCopierTest {
  private static final class Uncopyable {
    @SuppressWarnings("unused") // A copy would lose this value.
    transient String cache = "set";
  }

  private final Object[] records = {new Uncopyable()};
  private final RecordCodec codec = new RecordCodec(getClass().getClassLoader());

  private static RecordCopier createCopier(String durability) {
    String config =
        """
        pipeline.p.writer = com.example.Store#write
        pipeline.p.timestamp = time
        pipeline.p.kafka-topics = t
        pipeline.p.durability =\
        """
            + durability;
    return new RecordCopier(Config.parse(config).getPipelines().get(0));
  }

  @Test
  void refusesUncopyableRecordWithoutDurability() {
    assertThatThrownBy(
            () -> createCopier("none").takeSnapshot(records, codec, JournalRequirement.NONE))
        .hasMessageContaining("transient");
  }

  @Test
  void holdsOnlyPolledTypesByReferenceUnderKafkaDurability() throws CodecException {
    RecordCopier copier = createCopier("kafka");
    assertThatThrownBy(() -> copier.takeSnapshot(records, codec, JournalRequirement.NONE))
        .hasMessageContaining("transient");

    copier.addSourceType(Uncopyable.class);

    assertThat(copier.takeSnapshot(records, codec, JournalRequirement.NONE).records())
        .isSameAs(records);
  }
}
