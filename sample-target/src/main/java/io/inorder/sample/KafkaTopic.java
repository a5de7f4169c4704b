package io.inorder.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.CommonClientConfigs;
import picocli.CommandLine.Option;

/** The topic's client settings and the binary encoding of its readings. */
final class KafkaTopic {
  private static final byte VERSION = 1;

  @Option(names = "--broker", description = "Kafka's bootstrap servers.")
  private String broker = "127.0.0.1:9092";

  @Option(names = "--topic", description = "Topic of the readings.")
  private String name = "readings";

  @Option(names = "-K", paramLabel = "KEY=VALUE", description = "A setting of the Kafka client.")
  private Map<String, String> settings = new HashMap<>();

  String getName() {
    return name;
  }

  /** Returns {@code defaults}, overridden by the {@code --broker} and {@code -K} options. */
  Map<String, Object> createClientSettings(Map<String, Object> defaults) {
    Map<String, Object> mergedSettings = new HashMap<>(defaults);
    mergedSettings.put(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG, broker);
    mergedSettings.putAll(settings);
    return mergedSettings;
  }

  static byte[] encodeReading(Reading reading) {
    byte[] device = reading.device().getBytes(UTF_8);
    return ByteBuffer.allocate(1 + 3 * Long.BYTES + device.length)
        .put(VERSION)
        .putLong(reading.id())
        .putLong(reading.takenAtMicros())
        .putDouble(reading.celsius())
        .put(device)
        .array();
  }

  static Reading decodeReading(byte[] message) {
    ByteBuffer buffer = ByteBuffer.wrap(message);
    if (buffer.get() != VERSION) {
      throw new IllegalArgumentException(
          "Unsupported message version " + message[0] + "; expected " + VERSION);
    }
    long id = buffer.getLong();
    long takenAtMicros = buffer.getLong();
    double celsius = buffer.getDouble();
    String device = new String(message, buffer.position(), buffer.remaining(), UTF_8);
    return new Reading(id, device, takenAtMicros, celsius);
  }
}
