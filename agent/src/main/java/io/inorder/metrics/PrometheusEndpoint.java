package io.inorder.metrics;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.inorder.jvm.DaemonThreads;
import io.prometheus.metrics.config.PrometheusProperties;
import io.prometheus.metrics.exporter.httpserver.MetricsHandler;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Serves only {@code GET /metrics}, on daemon threads. The library's {@code HTTPServer} is not
 * used, because it sets {@code sun.net.httpserver.*} system properties, which would change the
 * timeouts of the application's own HTTP servers.
 */
final class PrometheusEndpoint implements AutoCloseable {
  /** More than one, so that a stalled client does not block other scrapes. */
  private static final int THREAD_COUNT = 4;

  private final ExecutorService threads;
  private final HttpServer server;

  PrometheusEndpoint(InetSocketAddress address, MultiCollector metrics) throws IOException {
    PrometheusRegistry registry = new PrometheusRegistry();
    registry.register(metrics);
    // Empty properties: those in the environment are meant for the application's own endpoint.
    HttpHandler scrape = new MetricsHandler(PrometheusProperties.builder().build(), registry);
    server = HttpServer.create();
    try {
      server.bind(address, 0);
    } catch (IOException e) {
      server.stop(0);
      throw e;
    }
    server.createContext("/metrics", exchange -> handleRequest(exchange, scrape));
    threads =
        Executors.newFixedThreadPool(
            THREAD_COUNT, task -> DaemonThreads.createThread("metrics", task));
    server.setExecutor(threads);
    // The server's dispatcher is a daemon only if the thread that starts it is one.
    CompletableFuture.runAsync(server::start, threads).join();
  }

  int getPort() {
    return server.getAddress().getPort();
  }

  private static void handleRequest(HttpExchange exchange, HttpHandler scrape) throws IOException {
    String method = exchange.getRequestMethod();
    if (method.equals("GET") || method.equals("HEAD")) {
      scrape.handle(exchange);
      return;
    }
    try (exchange) {
      exchange.getResponseHeaders().set("Allow", "GET, HEAD");
      exchange.sendResponseHeaders(HttpURLConnection.HTTP_BAD_METHOD, -1);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
