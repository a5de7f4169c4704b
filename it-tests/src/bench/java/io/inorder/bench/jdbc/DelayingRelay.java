package io.inorder.bench.jdbc;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;

/**
 * Relays loopback connections to a database, and delays each request without limiting their rate.
 */
final class DelayingRelay implements AutoCloseable {
  private static final long DELAY_NANOS = 1_000_000;

  /** Empty {@code bytes} end the stream. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Packet(long dueNanos, byte[] bytes) {}

  private interface Task {
    void run() throws IOException, InterruptedException;
  }

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final String serverUrl;
  private final int serverPort;

  DelayingRelay(String serverUrl) throws IOException {
    this.serverUrl = serverUrl;
    serverPort = URI.create(serverUrl.substring("jdbc:".length())).getPort();
    startThread(this::acceptConnections);
  }

  String getUrl() {
    return serverUrl.replace(":" + serverPort + "/", ":" + listener.getLocalPort() + "/");
  }

  private void acceptConnections() throws IOException {
    while (!listener.isClosed()) {
      Socket client = listener.accept();
      Socket server = new Socket(listener.getInetAddress(), serverPort);
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      BlockingQueue<Packet> requests = new LinkedBlockingQueue<>();
      startThread(() -> receiveRequests(client, requests));
      startThread(() -> sendRequests(requests, server));
      startThread(() -> {
        try (client) {
          server.getInputStream().transferTo(client.getOutputStream());
        }
      });
    }
  }

  private static void receiveRequests(Socket client, BlockingQueue<Packet> requests)
      throws IOException {
    byte[] buffer = new byte[65_536];
    try {
      for (int count; (count = client.getInputStream().read(buffer)) > 0; ) {
        requests.add(new Packet(System.nanoTime() + DELAY_NANOS, Arrays.copyOf(buffer, count)));
      }
    } finally {
      requests.add(new Packet(0, new byte[0]));
    }
  }

  private static void sendRequests(BlockingQueue<Packet> requests, Socket server)
      throws IOException, InterruptedException {
    try (server) {
      for (Packet packet = requests.take(); packet.bytes.length > 0; packet = requests.take()) {
        while (packet.dueNanos - System.nanoTime() > 0) {
          LockSupport.parkNanos(packet.dueNanos - System.nanoTime());
        }
        server.getOutputStream().write(packet.bytes);
      }
    }
  }

  private static void startThread(Task task) {
    Thread.ofPlatform()
        .daemon()
        .start(() -> {
          try {
            task.run();
          } catch (IOException | InterruptedException _) {
            // The listener or a connection is closed.
          }
        });
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
