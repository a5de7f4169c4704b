package io.inorder.it.jdbc.deferred;

import io.inorder.it.support.Database;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A TCP proxy on loopback, in front of a test's own database server, that interrupts the commit of
 * an insert. It relies on plain text, in which each commit is sent as SQL.
 */
final class CommitProxy implements AutoCloseable {
  /** What becomes of the commit. The client never receives a response. */
  enum Fault {
    /** The server never receives it. */
    REQUEST_LOST,

    /** The server executes it. */
    RESPONSE_LOST,

    /** The server receives it a second after the client has lost the connection. */
    REQUEST_DELAYED
  }

  private record Interruption(Fault fault, Runnable action, CompletableFuture<Void> completion) {}

  private final String serverUrl;
  private final int serverPort;
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicReference<Interruption> nextInterruption = new AtomicReference<>();
  private volatile boolean refusing;

  CommitProxy(String serverUrl) throws IOException {
    this.serverUrl = serverUrl;
    this.serverPort = URI.create(serverUrl.substring("jdbc:".length())).getPort();
    Thread.ofVirtual().start(this::acceptClients);
  }

  String getUrl() {
    return serverUrl.replace(":" + serverPort + "/", ":" + listener.getLocalPort() + "/")
        + (Database.forUrl(serverUrl) == Database.POSTGRES
            ? "&sslmode=disable&prepareThreshold=0"
            : "");
  }

  /** Interrupts the next commit of an insert. {@code action} runs while the client still waits. */
  Future<Void> interruptCommit(Fault fault, Runnable action) {
    var interruption = new Interruption(fault, action, new CompletableFuture<>());
    nextInterruption.set(interruption);
    return interruption.completion;
  }

  /** While {@code refusing}, new connections are closed at once. */
  void setRefusing(boolean refusing) {
    this.refusing = refusing;
  }

  void closeConnections() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private void acceptClients() {
    try {
      while (true) {
        Socket client = listener.accept();
        Thread.ofVirtual().start(() -> new Relay(client).forwardRequests());
      }
    } catch (IOException _) {
      // The proxy is closed.
    }
  }

  private final class Relay {
    private final Socket client;
    private final CountDownLatch responseDropped = new CountDownLatch(1);
    private volatile boolean dropsResponses;

    Relay(Socket client) {
      this.client = client;
    }

    void forwardRequests() {
      sockets.add(client);
      try (client;
          Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        Thread.ofVirtual().start(() -> forwardResponses(server));
        byte[] buffer = new byte[1 << 16];
        boolean hasInserted = false;
        for (int length; !refusing && (length = client.getInputStream().read(buffer)) > 0; ) {
          String text =
              new String(buffer, 0, length, StandardCharsets.ISO_8859_1).toLowerCase(Locale.ROOT);
          boolean commits = length < 200 && text.contains("commit");
          Interruption interruption =
              commits && hasInserted ? nextInterruption.getAndSet(null) : null;
          if (interruption != null) {
            interrupt(interruption, server, Arrays.copyOf(buffer, length));
            return;
          }
          hasInserted =
              (hasInserted && !commits)
                  || text.contains("insert into")
                  || text.contains("from stdin");
          server.getOutputStream().write(buffer, 0, length);
        }
      } catch (IOException _) {
        // One side has closed its connection.
      } finally {
        sockets.remove(client);
      }
    }

    private void interrupt(Interruption interruption, Socket server, byte[] commit) {
      dropsResponses = true;
      try {
        if (interruption.fault == Fault.RESPONSE_LOST) {
          sendCommit(server, commit);
        }
        interruption.action.run();
        client.close();
        if (interruption.fault == Fault.REQUEST_DELAYED) {
          Thread.sleep(1000);
          sendCommit(server, commit);
        }
        interruption.completion.complete(null);
      } catch (IOException | InterruptedException | RuntimeException | AssertionError failure) {
        interruption.completion.completeExceptionally(failure);
      }
    }

    private void sendCommit(Socket server, byte[] commit) throws IOException, InterruptedException {
      server.getOutputStream().write(commit);
      responseDropped.await();
    }

    private void forwardResponses(Socket server) {
      byte[] buffer = new byte[1 << 16];
      try {
        for (int length; (length = server.getInputStream().read(buffer)) > 0 && !dropsResponses; ) {
          client.getOutputStream().write(buffer, 0, length);
        }
        if (!dropsResponses) {
          client.close();
        }
      } catch (IOException _) {
        // One side has closed its connection.
      } finally {
        responseDropped.countDown();
      }
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    closeConnections();
  }
}
