package io.inorder.it.jdbc.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;

/** Forwards loopback connections to a test's server, and can stop one at a chosen request. */
final class FaultProxy implements AutoCloseable {
  enum Action {
    FORWARD,
    /** Disconnects before the server receives the request. */
    DROP_REQUEST,
    /** Disconnects when the server has executed the request. */
    DROP_RESPONSE
  }

  /**
   * Holds back the first request that matches {@code pattern} until {@code action} is completed.
   *
   * @param connectionIndex completed with the request's connection, counted in order of acceptance
   */
  record Breakpoint(
      Pattern pattern,
      CompletableFuture<Integer> connectionIndex,
      CompletableFuture<Action> action) {}

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final AtomicReference<Breakpoint> breakpoint = new AtomicReference<>();
  private final String serverUrl;
  private final int serverPort;

  FaultProxy(String serverUrl) throws IOException {
    this.serverUrl = serverUrl;
    serverPort = URI.create(serverUrl.substring("jdbc:".length())).getPort();
    Thread.startVirtualThread(this::acceptConnections);
  }

  String getUrl() {
    return serverUrl.replace(":" + serverPort + "/", ":" + listener.getLocalPort() + "/");
  }

  Breakpoint setBreakpoint(String regex) {
    breakpoint.set(
        new Breakpoint(
            Pattern.compile(regex, Pattern.CASE_INSENSITIVE),
            new CompletableFuture<>(),
            new CompletableFuture<>()));
    return breakpoint.get();
  }

  private void acceptConnections() {
    try {
      for (int index = 0; ; index++) {
        Link link =
            new Link(index, listener.accept(), new Socket(listener.getInetAddress(), serverPort));
        Thread.startVirtualThread(() -> link.forwardBytes(link.client, link.server));
        Thread.startVirtualThread(() -> link.forwardBytes(link.server, link.client));
      }
    } catch (IOException _) {
      // The listener is closed.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private final class Link {
    private final int index;
    private final Socket client;
    private final Socket server;
    private volatile Action action = Action.FORWARD;

    Link(int index, Socket client, Socket server) {
      this.index = index;
      this.client = client;
      this.server = server;
    }

    void forwardBytes(Socket source, Socket target) {
      try (source;
          target) {
        target.setTcpNoDelay(true);
        byte[] buffer = new byte[65_536];
        for (int count; (count = source.getInputStream().read(buffer)) > 0; ) {
          boolean isRequest = source.equals(client);
          if (isRequest) {
            awaitBreakpoint(new String(buffer, 0, count, ISO_8859_1));
          }
          if (action == (isRequest ? Action.DROP_REQUEST : Action.DROP_RESPONSE)) {
            return;
          }
          target.getOutputStream().write(buffer, 0, count);
        }
      } catch (IOException _) {
        // One side has disconnected, and so has the other now.
      }
    }

    private void awaitBreakpoint(String request) {
      Breakpoint current = breakpoint.get();
      if (current != null
          && current.pattern.matcher(request).find()
          && breakpoint.compareAndSet(current, null)) {
        current.connectionIndex.complete(index);
        action = current.action.join();
      }
    }
  }
}
