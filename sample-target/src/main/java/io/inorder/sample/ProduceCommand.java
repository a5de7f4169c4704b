package io.inorder.sample;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** One site's instance of the service, which sends its readings to Kafka, keyed by device. */
@Command(
    name = "produce",
    description = "Sends one site's readings to a Kafka topic.",
    showDefaultValues = true,
    sortOptions = false)
final class ProduceCommand implements Callable<Integer> {
  private static final long IDS_PER_SITE = 1_000_000_000L;

  @Mixin private KafkaTopic topic = new KafkaTopic();
  @Mixin private Producers producers = new Producers();

  @Option(
      names = "--site",
      converter = Converters.NonNegativeIntConverter.class,
      description = "Index of this instance. Each has its own devices and ids.")
  private int site;

  @Option(
      names = "--clock-behind",
      converter = Converters.DurationConverter.class,
      defaultValue = "0",
      description = "Lag of this site's clock, such as 300ms.")
  private Duration clockLag = Duration.ZERO;

  @Option(
      names = "--partitions",
      converter = Converters.PositiveIntConverter.class,
      description = "Number of partitions to use. Default: all.")
  private @Nullable Integer partitionCount;

  @Override
  public Integer call() throws InterruptedException, IOException {
    AtomicReference<Exception> failure = new AtomicReference<>();
    long sentCount;
    long elapsedNanos;
    try (var producer =
        new KafkaProducer<String, Reading>(
            topic.createClientSettings(Map.of()),
            new StringSerializer(),
            (_, reading) -> KafkaTopic.encodeReading(reading))) {
      // Fetches metadata, so that the first send does not block on it.
      producer.partitionsFor(topic.getName());
      long startNanos = System.nanoTime();
      sentCount =
          producers.run(
              site * IDS_PER_SITE,
              reading -> {
                var _ =
                    producer.send(
                        createProducerRecord(reading), (_, e) -> failure.compareAndSet(null, e));
              });
      producer.flush();
      elapsedNanos = System.nanoTime() - startNanos;
    } catch (KafkaException e) {
      throw new IOException("Cannot send to Kafka: " + e, e);
    }
    if (failure.get() != null) {
      throw new IOException("A send to Kafka failed: " + failure.get());
    }
    System.out.printf(
        Locale.ROOT,
        "Site %d sent %d readings, %.0f per second%n",
        site,
        sentCount,
        sentCount * 1e9 / elapsedNanos);
    return 0;
  }

  private ProducerRecord<String, Reading> createProducerRecord(Reading reading) {
    String device = site + "/" + reading.device();
    long timestampMicros = reading.takenAtMicros() - MICROSECONDS.convert(clockLag);
    return new ProducerRecord<>(
        topic.getName(),
        partitionCount == null ? null : Math.floorMod(device.hashCode(), partitionCount),
        device,
        new Reading(reading.id(), device, timestampMicros, reading.celsius()));
  }
}
