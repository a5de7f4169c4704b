package io.inorder.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Scanner;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Sends keyed messages with Kafka's default settings on one thread, configured by system
 * properties. For each input line it runs one round, and prints its rate and the total message
 * count.
 */
final class ProducerApp {
  private static final int KEY_COUNT = 1_000;
  private static final int SENDS_PER_CLOCK_READING = 64;
  private static final long ROUND_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final String topic = System.getProperty("topic");
  private final int rate = Integer.getInteger("rate");
  private final boolean manualHeader = Boolean.getBoolean("manualHeader");
  private final String[] keys = new String[KEY_COUNT];
  private final byte[] value = new byte[Integer.getInteger("bytes")];
  private final KafkaProducer<String, byte[]> producer =
      new KafkaProducer<>(
          Map.of("bootstrap.servers", System.getProperty("broker")),
          new StringSerializer(),
          new ByteArraySerializer());
  private long sentCount;

  public static void main(String[] arguments) {
    new ProducerApp().run();
  }

  private void run() {
    Arrays.setAll(keys, number -> "device-" + number);
    new SplittableRandom(1).nextBytes(value);
    try (producer;
        var input = new Scanner(System.in, UTF_8)) {
      while (input.hasNextLine()) {
        input.nextLine();
        double perSecond = runRound();
        System.out.println("round " + perSecond + " " + sentCount);
      }
    }
  }

  private double runRound() {
    long previousSentCount = sentCount;
    long startNanos = System.nanoTime();
    for (long elapsedNanos = 0; elapsedNanos < ROUND_NANOS; ) {
      if (rate > 0) {
        LockSupport.parkNanos(
            (sentCount - previousSentCount) * 1_000_000_000 / rate - elapsedNanos);
      }
      for (int i = 0; i < SENDS_PER_CLOCK_READING; i++) {
        sendMessage();
      }
      elapsedNanos = System.nanoTime() - startNanos;
    }
    producer.flush();
    return 1e9
        * (double) (sentCount - previousSentCount)
        / (double) (System.nanoTime() - startNanos);
  }

  private void sendMessage() {
    var message = new ProducerRecord<>(topic, keys[(int) (sentCount++ % KEY_COUNT)], value);
    if (manualHeader) {
      message
          .headers()
          .add("inorder-seq", ByteBuffer.allocate(Long.BYTES).putLong(sentCount).array());
    }
    var _ = producer.send(message);
  }
}
