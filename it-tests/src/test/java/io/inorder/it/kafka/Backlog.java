package io.inorder.it.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Readings from an hour ago, ten a millisecond, in sample-target's format and with no header. Their
 * Kafka timestamps are current. Partition 0 has eight times the rate of partition 4, and partition
 * 5 is empty.
 */
public final class Backlog {
  private static final int[] PARTITION_BY_DEVICE = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4};
  private static final int DEVICE_COUNT = 1_024;
  private static final int INTERVAL_MICROS = 100;

  private Backlog() {}

  public static Iterable<ProducerRecord<byte[], byte[]>> generateMessages(String topic, int count) {
    long startMicros = (System.currentTimeMillis() - Duration.ofHours(1).toMillis()) * 1_000;
    SplittableRandom random = new SplittableRandom(count);
    return () ->
        IntStream.range(0, count)
            .mapToObj(id ->
                createMessage(
                    topic,
                    id,
                    startMicros + (long) id * INTERVAL_MICROS,
                    random.nextInt(DEVICE_COUNT)))
            .iterator();
  }

  private static ProducerRecord<byte[], byte[]> createMessage(
      String topic, long id, long micros, int device) {
    byte[] key = ("device-" + device).getBytes(UTF_8);
    ByteBuffer value = ByteBuffer.allocate(25 + key.length);
    value.put((byte) 1).putLong(id).putLong(micros).putDouble(20).put(key);
    return new ProducerRecord<>(
        topic, PARTITION_BY_DEVICE[device % PARTITION_BY_DEVICE.length], key, value.array());
  }
}
