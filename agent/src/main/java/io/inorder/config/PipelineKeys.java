package io.inorder.config;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The settings under {@code pipeline.NAME.}. */
public final class PipelineKeys {
  private static final int MAX_COUNT = 1_000_000_000;

  /** As configured; {@link PipelineConfig#getMode} is the effective value. */
  public static final ConfigKey<Optional<Mode>> MODE =
      ConfigKey.optional(
          "mode",
          ValueParsers.oneOf(Mode.values()),
          "Overrides the global mode, unless that is `off`.");

  public static final ConfigKey<Delivery> DELIVERY =
      ConfigKey.of(
          "delivery",
          "synchronous",
          ValueParsers.oneOf(Delivery.values()),
          "[`synchronous`](synchronous.md) or [`deferred`](deferred.md).");

  /** As configured: each is a name, or a schema and a name, optionally in double quotes. */
  public static final ConfigKey<List<String>> TABLE =
      ConfigKey.list(
          "table",
          ValueParsers::parseTableName,
          "In place of `writer`: the tables whose JDBC inserts are ordered, comma separated, each with an optional schema. `timestamp`, `key` and `id` then name columns.");

  public static final ConfigKey<Optional<MethodRef>> WRITER =
      ConfigKey.optional("writer", MethodRef::parse, "The method that stores records.");

  public static final ConfigKey<List<MethodRef>> ENQUEUE =
      ConfigKey.list(
          "enqueue",
          MethodRef::parse,
          "Methods where records enter the queue, comma separated. The record is the first argument on which `timestamp` resolves.");

  public static final ConfigKey<Optional<String>> TIMESTAMP =
      ConfigKey.optional(
          "timestamp", ValueParsers::parseRecordPath, "Path to a record's timestamp.");

  public static final ConfigKey<Optional<String>> ENQUEUE_TIMESTAMP =
      ConfigKey.optional(
          "enqueue-timestamp",
          ValueParsers::parseRecordPath,
          "With `table` and `enqueue`: path to the timestamp in an enqueued record. The default is the column's name, ignoring case and underscores.");

  public static final ConfigKey<Optional<TimeUnit>> TIMESTAMP_UNIT =
      ConfigKey.auto(
          "timestamp-unit",
          ValueParsers::parseTimestampUnit,
          "Unit of a number: `s`, `ms`, `us` or `ns`. `auto` infers it from the magnitude, so set it for a clock such as `System.nanoTime`.");

  public static final ConfigKey<Optional<String>> TIMESTAMP_FORMAT =
      ConfigKey.optional(
          "timestamp-format",
          ValueParsers::parseTimestampFormat,
          "`DateTimeFormatter` pattern for text that is neither ISO 8601 nor a number. Month and day names are English.");

  public static final ConfigKey<Optional<String>> RECORDS =
      ConfigKey.optional(
          "records", ValueParsers::parseRecordPath, "Path from a wrapper argument to its records.");

  public static final ConfigKey<Optional<Duration>> WINDOW =
      ConfigKey.auto(
          "window",
          ValueParsers::parseDuration,
          "How long a record waits for older ones. A longer window repairs more disorder and adds latency.");

  public static final ConfigKey<Duration> MAX_WINDOW =
      ConfigKey.of(
          "max-window",
          "5s",
          ValueParsers::parsePositiveDuration,
          "Limit of the `auto` window, of the wait for a record in flight, and of how far a record may be dated ahead.");

  public static final ConfigKey<Integer> MAX_BUFFERED =
      ConfigKey.of(
          "max-buffered",
          "100000",
          ValueParsers.integerBetween(1, MAX_COUNT),
          "Maximum number of buffered records.");

  public static final ConfigKey<Optional<Integer>> MAX_BATCH =
      ConfigKey.auto(
          "max-batch",
          ValueParsers.integerBetween(1, MAX_COUNT),
          "Maximum records in one call of the writer. `auto` is the application's own largest batch, or 10,000 rows of a `table`.");

  public static final ConfigKey<Optional<Duration>> FLUSH_INTERVAL =
      ConfigKey.auto(
          "flush-interval",
          ValueParsers::parseDuration,
          "How long due records wait for a fuller batch. `auto` is the application's own interval between calls, or 50 ms for a `table`.");

  /** Absent means the writer itself. */
  public static final ConfigKey<Optional<MethodRef>> LATE_WRITER =
      ConfigKey.optional(
          "late-writer",
          MethodRef::parse,
          "Method of the same receiver that stores late records. It takes the writer's arguments or a list.");

  /** Absent means the row's own table. */
  public static final ConfigKey<Optional<String>> LATE_TABLE =
      ConfigKey.optional(
          "late-table",
          ValueParsers::parseTableName,
          "With `table`: an existing table with the same columns that takes late rows. The schema defaults to that of the row's table.");

  public static final ConfigKey<Duration> LATE_INTERVAL =
      ConfigKey.of(
          "late-interval", "5s", ValueParsers::parseDuration, "Maximum wait of a late record.");

  public static final ConfigKey<Integer> LATE_BATCH =
      ConfigKey.of(
          "late-batch",
          "200",
          ValueParsers.integerBetween(1, MAX_COUNT),
          "Late records are written as soon as this many are buffered.");

  public static final ConfigKey<Optional<String>> ID =
      ConfigKey.optional(
          "id",
          ValueParsers::parseRecordPath,
          "Path to an idempotency key, by which duplicates are skipped.");

  public static final ConfigKey<Duration> ID_MEMORY =
      ConfigKey.of(
          "id-memory", "10m", ValueParsers::parsePositiveDuration, "How long ids are kept.");

  public static final ConfigKey<Optional<String>> KEY =
      ConfigKey.optional(
          "key",
          ValueParsers::parseRecordPath,
          "Path to a key. Records are then ordered only within a key, which allows several `lanes`.");

  public static final ConfigKey<Integer> LANES =
      ConfigKey.of(
          "lanes",
          "1",
          ValueParsers.integerBetween(1, 256),
          "Number of concurrent writes, up to 256. Requires `key`.");

  /** From 0 to 1; {@link PipelineConfig#getMode} has already applied it. */
  public static final ConfigKey<Double> ROLLOUT =
      ConfigKey.of(
          "rollout",
          "100%",
          ValueParsers::parsePercentage,
          "Percentage of instances that order or sort, by a stable hash of host name and `dir`; the others observe. Raising it only adds instances.");

  public static final ConfigKey<Durability> DURABILITY =
      ConfigKey.of(
          "durability",
          "fsync",
          ValueParsers.oneOf(Durability.values()),
          "Buffered records survive a power loss with `fsync`, a JVM crash with `os`, and only an orderly exit with `none`. `kafka` [relies on redelivery](kafka.md#deferred-offset-commits).");

  public static final ConfigKey<Boolean> RETRY =
      ConfigKey.of(
          "retry",
          "false",
          ValueParsers.oneOf(true, false),
          "`true` declares the writer atomic or idempotent, so that a failed batch may be repeated and split.");

  public static final ConfigKey<Optional<ResultSpec>> RESULT =
      ConfigKey.optional(
          "result",
          ResultSpec::parse,
          "What a deferred call returns: `void`, `count`, a literal, `type#CONSTANT` or `type#factory()`. Setting it declares that callers need nothing else from the call. Not needed for a writer that returns nothing, counts or `true`.");

  public static final ConfigKey<Optional<String>> SUCCESS =
      ConfigKey.optional(
          "success",
          ValueParsers::parseRecordPath,
          "Path to a boolean in the real result, for writers that report failure as a value.");

  public static final ConfigKey<List<MethodRef>> DRAIN_ON =
      ConfigKey.list(
          "drain-on",
          MethodRef::parse,
          "Further methods before which all buffered records are written, comma separated.");

  public static final ConfigKey<ReceiverMode> RECEIVERS =
      ConfigKey.of(
          "receivers",
          "separate",
          ValueParsers.oneOf(ReceiverMode.values()),
          "`shared` declares the writer's instances interchangeable, so that those of one store form one stream.");

  public static final ConfigKey<List<MemberRef>> CARRY =
      ConfigKey.list(
          "carry",
          MemberRef::parse,
          "`type#FIELD` static `ThreadLocal` or `ScopedValue` fields whose values are restored around the real call, comma separated.");

  public static final ConfigKey<List<String>> IGNORE_CONTEXT =
      ConfigKey.list(
          "ignore-context",
          ValueParsers::parseClassName,
          "Classes whose thread-locals affect neither what is written nor where, such as a logging context, comma separated.");

  public static final ConfigKey<List<String>> KAFKA_TOPICS =
      ConfigKey.list(
          "kafka-topics",
          ValueParsers.matching("[A-Za-z0-9._-]{1,249}", "write topic names, separated by commas"),
          "Topics that this pipeline consumes or produces, comma separated. A producer needs no other key.");

  static final List<ConfigKey<?>> ALL =
      List.of(
          MODE,
          DELIVERY,
          WRITER,
          TABLE,
          ENQUEUE,
          TIMESTAMP,
          ENQUEUE_TIMESTAMP,
          TIMESTAMP_UNIT,
          TIMESTAMP_FORMAT,
          RECORDS,
          WINDOW,
          MAX_WINDOW,
          MAX_BUFFERED,
          MAX_BATCH,
          FLUSH_INTERVAL,
          LATE_WRITER,
          LATE_TABLE,
          LATE_INTERVAL,
          LATE_BATCH,
          ID,
          ID_MEMORY,
          KEY,
          LANES,
          ROLLOUT,
          DURABILITY,
          RETRY,
          RESULT,
          SUCCESS,
          DRAIN_ON,
          RECEIVERS,
          CARRY,
          IGNORE_CONTEXT,
          KAFKA_TOPICS);

  /** The keys that have no effect under {@code delivery = synchronous}. */
  static final List<ConfigKey<?>> DEFERRED_ONLY =
      List.of(
          MAX_BUFFERED,
          MAX_BATCH,
          FLUSH_INTERVAL,
          LATE_WRITER,
          LATE_TABLE,
          LATE_INTERVAL,
          LATE_BATCH,
          ID,
          ID_MEMORY,
          DURABILITY,
          RETRY,
          SUCCESS,
          RECEIVERS,
          CARRY,
          IGNORE_CONTEXT);

  private PipelineKeys() {}
}
