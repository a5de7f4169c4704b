package io.inorder.metrics;

import io.inorder.metrics.ObservedInsert.Obstacle;
import io.inorder.metrics.ObservedInsert.Transaction;
import io.inorder.metrics.TableObservation.Column;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The files of table discovery in a data directory, one for each table. */
public final class ObservationStore {
  private static final int MAGIC = 0x494F5442; // "IOTB"
  private static final int VERSION = 1;
  private static final String SUFFIX = ".observation";

  private static final List<Obstacle> OBSTACLE_BY_CODE =
      List.of(
          Obstacle.NONE,
          Obstacle.UNSUPPORTED_DRIVER,
          Obstacle.UNSUPPORTED_STATEMENT,
          Obstacle.GENERATED_KEYS,
          Obstacle.OTHER_STATEMENTS);

  private final Path directory;

  public ObservationStore(Path dataDirectory) {
    directory = dataDirectory.resolve("tables");
  }

  /** Deletes the files of an earlier run. Must precede the first {@link #write}. */
  public void reset() throws IOException {
    if (!Files.isDirectory(directory)) {
      Files.createDirectory(directory);
    }
    for (Path file : listFiles()) {
      Files.delete(file);
    }
  }

  /** Replaces the file of the table with {@code index}. */
  public void write(int index, TableObservation observation) throws IOException {
    var bytes = new ByteArrayOutputStream();
    var out = new DataOutputStream(bytes);
    out.writeInt(MAGIC);
    out.writeInt(VERSION);
    out.writeUTF(observation.table());
    out.writeLong(observation.rowCount());
    out.writeUTF(observation.sharedLockClass());
    out.writeInt(observation.columns().size());
    for (Column column : observation.columns()) {
      out.writeUTF(column.name());
      writeLongs(
          out,
          column.rowCount(),
          column.adjacentRegressions(),
          column.behindMaxCount(),
          column.maxRegressionNanos());
    }
    out.writeInt(observation.trace().size());
    for (ObservedInsert insert : observation.trace()) {
      Transaction transaction = insert.transaction();
      writeLongs(
          out,
          transaction.id(),
          transaction.streamId(),
          transaction.threadId(),
          transaction.endNanos(),
          transaction.busyNanos(),
          OBSTACLE_BY_CODE.indexOf(transaction.obstacle()),
          insert.startNanos(),
          insert.getRowCount());
      for (long[] timestamps : insert.timestamps()) {
        writeLongs(out, timestamps);
      }
    }
    AtomicFile.replace(directory.resolve(index + SUFFIX), bytes.toByteArray());
  }

  private static void writeLongs(DataOutputStream out, long... values) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(values.length * Long.BYTES);
    buffer.asLongBuffer().put(values);
    out.write(buffer.array());
  }

  /** Returns an empty list if nothing was observed. */
  public List<TableObservation> readAll() throws IOException {
    List<TableObservation> observations = new ArrayList<>();
    for (Path file : listFiles()) {
      byte[] bytes = Files.readAllBytes(file);
      try {
        observations.add(readObservation(new DataInputStream(new ByteArrayInputStream(bytes))));
      } catch (IOException | RuntimeException e) {
        throw new IOException(
            file + " is damaged or comes from another version. Use the jar that the agent runs.",
            e);
      }
    }
    return observations;
  }

  private static TableObservation readObservation(DataInputStream in) throws IOException {
    if (in.readInt() != MAGIC || in.readInt() != VERSION) {
      throw new IOException("unsupported format version");
    }
    String table = in.readUTF();
    long rowCount = in.readLong();
    String sharedLockClass = in.readUTF();
    List<Column> columns = new ArrayList<>();
    for (int remaining = in.readInt(); remaining > 0; remaining--) {
      columns.add(
          new Column(in.readUTF(), in.readLong(), in.readLong(), in.readLong(), in.readLong()));
    }
    List<ObservedInsert> trace = new ArrayList<>();
    for (int remaining = in.readInt(); remaining > 0; remaining--) {
      var transaction =
          new Transaction(
              in.readLong(),
              (int) in.readLong(),
              in.readLong(),
              in.readLong(),
              in.readLong(),
              OBSTACLE_BY_CODE.get((int) in.readLong()));
      long startNanos = in.readLong();
      long insertRowCount = in.readLong();
      if (columns.isEmpty()
          || insertRowCount < 1
          || insertRowCount > in.available() / Long.BYTES / columns.size()) {
        throw new IOException("invalid row count " + insertRowCount);
      }
      long[][] timestamps = new long[columns.size()][(int) insertRowCount];
      for (long[] values : timestamps) {
        ByteBuffer.wrap(in.readNBytes(values.length * Long.BYTES)).asLongBuffer().get(values);
      }
      trace.add(new ObservedInsert(transaction, startNanos, timestamps));
    }
    return new TableObservation(table, rowCount, sharedLockClass, columns, trace);
  }

  private List<Path> listFiles() throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.filter(file -> file.toString().endsWith(SUFFIX)).sorted().toList();
    } catch (NoSuchFileException _) {
      return List.of();
    }
  }
}
