package io.inorder.kafkaapps;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A single-node Kafka on loopback with short rebalance delays. It runs until its JVM exits. */
public final class LocalBroker {
  private LocalBroker() {}

  /** The argument is an empty data directory. Prints the address. */
  public static void main(String[] arguments) throws Exception {
    System.out.println("Kafka listens on " + start(Path.of(arguments[0])));
  }

  /** Returns the address, once the broker accepts clients. */
  static String start(Path dataDirectory) throws Exception {
    int[] ports = findFreePorts();
    Properties settings = new Properties();
    settings.load(new StringReader(formatSettings(ports[0], ports[1])));
    settings.setProperty("log.dirs", dataDirectory.toString());
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .setClusterId(Uuid.randomUuid().toString())
        .setNodeId(1)
        .setControllerListenerName("CONTROLLER")
        .setDirectories(List.of(dataDirectory.toString()))
        .setMetadataLogDirectory(dataDirectory.toString())
        .run();
    new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM).startup();
    return "127.0.0.1:" + ports[0];
  }

  private static String formatSettings(int brokerPort, int controllerPort) {
    return """
    process.roles = broker,controller
    node.id = 1
    listeners = PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
    controller.listener.names = CONTROLLER
    controller.quorum.voters = 1@127.0.0.1:%2$d
    auto.create.topics.enable = false
    offsets.topic.replication.factor = 1
    offsets.topic.num.partitions = 1
    transaction.state.log.replication.factor = 1
    transaction.state.log.min.isr = 1
    transaction.state.log.num.partitions = 1
    share.coordinator.state.topic.replication.factor = 1
    share.coordinator.state.topic.min.isr = 1
    share.coordinator.state.topic.num.partitions = 1
    group.share.min.heartbeat.interval.ms = 200
    group.share.heartbeat.interval.ms = 200
    group.initial.rebalance.delay.ms = 0
    group.min.session.timeout.ms = 1000
    group.consumer.min.heartbeat.interval.ms = 200
    group.consumer.heartbeat.interval.ms = 200
    group.consumer.assignment.interval.ms = 0
    broker.session.timeout.ms = 120000
    log.cleaner.dedupe.buffer.size = 2097152
    """
        .formatted(brokerPort, controllerPort);
  }

  private static int[] findFreePorts() throws IOException {
    try (ServerSocket broker = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ServerSocket controller = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return new int[] {broker.getLocalPort(), controller.getLocalPort()};
    }
  }
}
