package io.inorder.it.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.Polling;
import io.inorder.it.support.Ports;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Starts private servers on free ports of 127.0.0.1, with their files in {@code directory}. They
 * are killed on {@link #close}, or when the test JVM exits.
 */
final class ServerProcesses implements AutoCloseable {
  private final Path directory;
  private final List<Process> processes = new ArrayList<>();
  private final Thread shutdownHook = new Thread(this::killProcesses);

  ServerProcesses(Path directory) {
    this.directory = directory;
    Runtime.getRuntime().addShutdownHook(shutdownHook);
  }

  /** Starts {@code $MONGODB_PREFIX/bin/mongod}, and returns its connection string. */
  String startMongoDb() throws IOException {
    int port = Ports.findFreePort();
    startProcess(
        new ProcessBuilder(
            getBinDirectory("MONGODB_PREFIX").resolve("mongod").toString(),
            "--bind_ip=127.0.0.1",
            "--port=" + port,
            "--nounixsocket",
            "--dbpath=" + directory,
            "--wiredTigerCacheSizeGB=0.25"),
        "Waiting for connections");
    return "mongodb://127.0.0.1:" + port;
  }

  /** Starts {@code $RABBITMQ_PREFIX/bin/rabbitmq-server}, and returns its URI. */
  String startRabbitMq() throws IOException {
    Path binDirectory = getBinDirectory("RABBITMQ_PREFIX");
    int port = Ports.findFreePort();
    String epmdPort = Integer.toString(Ports.findFreePort());
    // Erlang would otherwise leave a shared port mapper daemon running on all interfaces.
    startProcess(
        new ProcessBuilder(
            binDirectory.resolve("epmd").toString(),
            "-d",
            "-address",
            "127.0.0.1",
            "-port",
            epmdPort),
        "epmd running");
    Path config =
        Files.writeString(
            directory.resolve("rabbitmq.conf"), "listeners.tcp.1 = 127.0.0.1:" + port + "\n");
    var server = new ProcessBuilder(binDirectory.resolve("rabbitmq-server").toString());
    server
        .environment()
        .putAll(
            Map.of(
                "PATH", binDirectory + File.pathSeparator + System.getenv("PATH"),
                "HOME", directory.toString(),
                "ERL_EPMD_PORT", epmdPort,
                "ERL_FLAGS", "+S 1 -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
                "RABBITMQ_NODENAME", "rabbit@localhost",
                "RABBITMQ_DIST_PORT", Integer.toString(Ports.findFreePort()),
                "RABBITMQ_CONFIG_FILE", config.toString(),
                "RABBITMQ_ENABLED_PLUGINS_FILE", directory.resolve("enabled_plugins").toString(),
                "RABBITMQ_MNESIA_BASE", directory.resolve("data").toString(),
                "RABBITMQ_LOG_BASE", directory.resolve("log").toString()));
    startProcess(server, "completed with 0 plugins");
    return "amqp://guest:guest@127.0.0.1:" + port;
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(shutdownHook);
    killProcesses();
  }

  private void startProcess(ProcessBuilder builder, String readyMessage) throws IOException {
    Path log = directory.resolve("process-" + processes.size() + ".log");
    Process process =
        builder
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    processes.add(process);
    Polling.await("startup of " + builder.command())
        .until(() -> !process.isAlive() || Files.readString(log).contains(readyMessage));
    assertThat(log).content().contains(readyMessage);
  }

  private void killProcesses() {
    for (Process process : processes.reversed()) {
      Stream.concat(process.descendants(), Stream.of(process.toHandle()))
          .toList()
          .forEach(ProcessHandle::destroyForcibly);
      process.onExit().join();
    }
  }

  private static Path getBinDirectory(String variable) {
    String prefix = System.getenv(variable);
    assertThat(prefix).as("environment variable %s", variable).isNotNull();
    return Path.of(prefix, "bin");
  }
}
