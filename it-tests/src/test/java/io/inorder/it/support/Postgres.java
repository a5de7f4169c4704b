package io.inorder.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A private PostgreSQL server on loopback, from Debian's package, with default durability and no
 * password. {@link #close} or a shutdown hook stops and deletes it. Tests that use it have the tag
 * {@code postgres}.
 */
public final class Postgres implements AutoCloseable {
  public static final String USER = "postgres";

  private static final Path INSTALLATIONS = Path.of("/usr/lib/postgresql");
  // PostgreSQL refuses to run as root.
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final int port = Ports.findFreePort();
  private final Path binDirectory = findLatestBinDirectory();
  private final Path directory = Files.createTempDirectory("inorder-postgres");
  private final Path data = directory.resolve("data");
  private final Thread shutdownHook = new Thread(this::stopAndDelete);

  private Postgres() throws IOException {}

  /** Creates an empty server and starts it. */
  public static Postgres create() {
    try {
      Postgres postgres = new Postgres();
      postgres.initialize();
      postgres.start();
      return postgres;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the JDBC URL, including the user. */
  public String getUrl() {
    return "jdbc:postgresql://127.0.0.1:" + port + "/postgres?user=" + USER;
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(getUrl());
  }

  public void execute(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Restarts the server after {@link #stop}, with the same port and data. */
  public void start() {
    runProgram("pg_ctl", "start", "--wait", "--log", directory.resolve("log").toString());
  }

  /** Closes all connections and stops the server. */
  public void stop() {
    runProgram("pg_ctl", "stop", "--wait", "--mode", "fast");
  }

  /**
   * Ends all server processes without flushing the WAL, so that {@link #start} runs crash recovery.
   */
  public void crash() {
    runProgram("pg_ctl", "stop", "--wait", "--mode", "immediate");
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(shutdownHook);
    stopAndDelete();
  }

  private void initialize() throws IOException {
    Runtime.getRuntime().addShutdownHook(shutdownHook);
    if (ROOT) {
      Files.setOwner(
          directory,
          directory.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(USER));
    }
    runProgram(
        "initdb",
        "--auth=trust",
        "--no-sync",
        "--no-locale",
        "--encoding=UTF8",
        "--username",
        USER);
    Files.write(
        data.resolve("postgresql.conf"),
        List.of(
            "listen_addresses = '127.0.0.1'",
            "port = " + port,
            "unix_socket_directories = ''",
            "max_connections = 300"),
        APPEND);
  }

  private void stopAndDelete() {
    if (Files.exists(data.resolve("postmaster.pid"))) {
      runProgram("pg_ctl", "stop", "--wait", "--mode", "immediate");
    }
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void runProgram(String program, String... arguments) {
    List<String> command = new ArrayList<>(ROOT ? List.of("runuser", "-u", USER, "--") : List.of());
    command.addAll(List.of(binDirectory.resolve(program).toString(), "--pgdata", data.toString()));
    command.addAll(List.of(arguments));
    try {
      Process process =
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.onExit().join().exitValue())
          .as("%s printed: %s", command, output)
          .isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path findLatestBinDirectory() throws IOException {
    assertThat(INSTALLATIONS).as("installed by apt-get install postgresql").isDirectory();
    try (Stream<Path> versions = Files.list(INSTALLATIONS)) {
      return versions
          .map(version -> version.resolve("bin"))
          .filter(binDirectory -> Files.exists(binDirectory.resolve("initdb")))
          .max(Comparator.naturalOrder())
          .orElseThrow();
    }
  }
}
