package io.inorder.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A private MySQL or MariaDB server on loopback, with default durability and no password. {@link
 * #close} or a shutdown hook stops and deletes it. Tests that use it have the tag {@code mysql} or
 * {@code mariadb}.
 */
public final class MySqlServer implements AutoCloseable {
  private final int port = Ports.findFreePort();
  private final String scheme;
  private final List<String> serverCommand;
  private final Path directory;
  private final Thread shutdownHook = new Thread(this::stopAndDelete);
  private Process process;

  private MySqlServer(String scheme, List<String> installCommand, List<String> serverCommand) {
    this.scheme = scheme;
    this.serverCommand = serverCommand;
    try {
      directory = Files.createTempDirectory("inorder-" + scheme);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(shutdownHook);
    process = startProgram(installCommand);
    assertThat(process.onExit().join().exitValue()).as(this::readLog).isZero();
    start();
  }

  /** Starts the MySQL server that is installed in {@code MYSQL_PREFIX}. */
  public static MySqlServer createMySql() {
    String prefix = System.getenv("MYSQL_PREFIX");
    assertThat(prefix).as("MYSQL_PREFIX, the directory that has bin/mysqld").isNotNull();
    String program = Path.of(prefix, "bin", "mysqld").toString();
    return new MySqlServer(
        "mysql",
        List.of(program, "--initialize-insecure"),
        List.of(program, "--mysqlx=OFF", "--performance-schema=OFF"));
  }

  /** Starts Debian's MariaDB server. */
  public static MySqlServer createMariaDb() {
    return new MySqlServer(
        "mariadb",
        List.of(
            "/usr/bin/mariadb-install-db",
            "--auth-root-authentication-method=normal",
            "--skip-test-db"),
        List.of("/usr/sbin/mariadbd", "--character-set-server=utf8mb4"));
  }

  /** Returns the JDBC URL, including the user. An empty {@code database} selects none. */
  public String getUrl(String database) {
    return "jdbc:%s://127.0.0.1:%d/%s?user=root%s"
        .formatted(
            scheme,
            port,
            database,
            scheme.equals("mysql") ? "&sslMode=DISABLED" : "&sslMode=disable");
  }

  /** Restarts the server after {@link #stop}, with the same port and data. */
  public void start() {
    List<String> command = new ArrayList<>(serverCommand);
    command.addAll(
        List.of(
            "--bind-address=127.0.0.1",
            "--port=" + port,
            "--socket=" + directory.resolve("socket"),
            "--pid-file=" + directory.resolve("pid")));
    process = startProgram(command);
    Polling.await("the " + scheme + " server accepts connections")
        .failFast(() -> assertThat(process.isAlive()).as(this::readLog).isTrue())
        .ignoreExceptionsInstanceOf(SQLException.class)
        .untilAsserted(() -> {
          try (Connection connection = DriverManager.getConnection(getUrl(""))) {
            assertThat(connection.isValid(0)).isTrue();
          }
        });
  }

  /** Kills the server. */
  public void stop() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(shutdownHook);
    stopAndDelete();
  }

  private Process startProgram(List<String> program) {
    List<String> command = new ArrayList<>(program);
    command.add(1, "--no-defaults");
    command.add("--datadir=" + directory.resolve("data"));
    command.add("--user=" + System.getProperty("user.name"));
    try {
      return new ProcessBuilder(command)
          .redirectErrorStream(true)
          .redirectOutput(Redirect.appendTo(directory.resolve("log").toFile()))
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String readLog() {
    try {
      return Files.readString(directory.resolve("log"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void stopAndDelete() {
    if (process != null) {
      stop();
    }
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
