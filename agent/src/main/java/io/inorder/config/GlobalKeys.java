package io.inorder.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The settings of the whole agent. */
public final class GlobalKeys {
  public static final ConfigKey<Mode> MODE =
      ConfigKey.of(
          "mode",
          "observe",
          ValueParsers.oneOf(Mode.values()),
          "`off` passes calls through. `observe` only measures. `sort` sorts each batch, and no call waits. `order` orders across batches and threads.");

  /** Always absolute. */
  public static final ConfigKey<Path> DIR =
      ConfigKey.of(
          "dir",
          "inorder-data",
          ValueParsers::parseDirectory,
          "Directory for the journal, dead letters and history, relative to the working directory. It is owner-only, and locked by one JVM. A pipeline with a journal requires an explicit value.");

  /** In lower case, as SLF4J's simple logger spells it. */
  public static final ConfigKey<String> LOG_LEVEL =
      ConfigKey.of(
          "log-level",
          "info",
          ValueParsers.oneOf("trace", "debug", "info", "warn", "error", "off"),
          "Level of the agent's log, which ignores the application's logging configuration: `trace`, `debug`, `info`, `warn`, `error` or `off`.");

  public static final ConfigKey<Optional<Integer>> METRICS_PORT =
      ConfigKey.optional(
          "metrics.port",
          ValueParsers.integerBetween(0, 65535),
          "Port of the Prometheus endpoint; `0` selects a free one.");

  public static final ConfigKey<String> METRICS_HOST =
      ConfigKey.of(
          "metrics.host",
          "127.0.0.1",
          ValueParsers.matching(
              "[\\w.:%\\[\\]-]+", "write a host name or an address, such as 0.0.0.0"),
          "Address that the Prometheus endpoint listens on.");

  public static final ConfigKey<Optional<String>> SEQUENCE_JDBC_URL =
      ConfigKey.optional(
          "sequence.jdbc-url",
          ValueParsers.matching("jdbc:.+", "write a URL that starts with jdbc:"),
          "Database from which instances reserve [sequence numbers](kafka.md#producers). Without it, they are generated locally.");

  public static final ConfigKey<Optional<String>> SEQUENCE_USER =
      ConfigKey.optional("sequence.user", text -> text, "User for that database.");

  public static final ConfigKey<Optional<String>> SEQUENCE_PASSWORD =
      ConfigKey.optional(
          "sequence.password", text -> text, "Password for that database. Never logged.");

  public static final ConfigKey<Integer> SEQUENCE_CHUNK =
      ConfigKey.of(
          "sequence.chunk",
          "10000",
          ValueParsers.integerBetween(1, 1_000_000_000),
          "Numbers reserved per round trip. A higher value leaves larger gaps after a restart.");

  static final List<ConfigKey<?>> ALL =
      List.of(
          MODE,
          DIR,
          LOG_LEVEL,
          METRICS_PORT,
          METRICS_HOST,
          SEQUENCE_JDBC_URL,
          SEQUENCE_USER,
          SEQUENCE_PASSWORD,
          SEQUENCE_CHUNK);

  private GlobalKeys() {}
}
