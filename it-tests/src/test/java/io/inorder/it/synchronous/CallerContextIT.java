package io.inorder.it.synchronous;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The writer runs with its caller's thread, locks, transaction and record objects, and returns only
 * after the write.
 */
class CallerContextIT extends AbstractScenarioTest {
  static final class TenantInScopedValue extends Scenario {
    private static final ScopedValue<String> TENANT = ScopedValue.newInstance();

    void write(List<Row> rows) {
      rows.forEach(row -> storedRows.add(new Row(row.id(), TENANT.orElse("none"))));
    }

    @Override
    void run() {
      List<Row> expected = List.of(new Row(1, "red"), new Row(2, "blue"), new Row(3, "red"));
      expected.forEach(
          row -> ScopedValue.where(TENANT, row.label()).run(() -> write(createRows(row.id()))));
      assertThat(storedRows).isEqualTo(expected);
    }
  }

  static final class TenantReadForSomeRecords extends Scenario {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    void write(List<Row> rows) {
      rows.forEach(
          row -> storedRows.add(row.label().isEmpty() ? new Row(row.id(), TENANT.get()) : row));
    }

    @Override
    void run() {
      TENANT.set("red");
      write(List.of(new Row(1, "public")));
      write(createRows(2, 3));
      assertThat(storedRows).map(Row::label).containsExactly("public", "red", "red");
    }
  }

  /** Only the last of three updates has a thread-local set, and it must be the last written. */
  static final class ContextOnLastUpdate extends Scenario {
    private static final ThreadLocal<String> USER = new ThreadLocal<>();

    void write(List<Row> rows) {
      rows.forEach(row -> storedRows.add(new Row(row.id(), USER.get())));
    }

    @Override
    void run() {
      write(createRows(1));
      write(createRows(2));
      USER.set("admin");
      write(createRows(3));
      assertThat(storedRows)
          .containsExactly(new Row(1, null), new Row(2, null), new Row(3, "admin"));
    }
  }

  abstract static class TableField extends Scenario {
    private String table = "";

    abstract void write(List<Row> rows);

    final void store(List<Row> rows) {
      rows.forEach(row -> storedRows.add(new Row(row.id(), table)));
    }

    @Override
    void run() throws Exception {
      runConcurrently(
          2,
          thread -> {
            for (int id = thread; id < 40; id += 2) {
              synchronized (this) {
                table = "table" + thread;
                write(createRows(id));
              }
            }
          });
      assertThat(storedRows)
          .hasSize(40)
          .allMatch(row -> row.label().equals("table" + row.id() % 2));
    }
  }

  static final class TableFieldWithPlainWriter extends TableField {
    @Override
    void write(List<Row> rows) {
      store(rows);
    }
  }

  /** The wait must not release the monitor, since the caller acquired it before the call. */
  static final class TableFieldWithSynchronizedWriter extends TableField {
    @Override
    synchronized void write(List<Row> rows) {
      store(rows);
    }
  }

  static final class StateGuardedByCallersLock extends Scenario {
    private final ReentrantLock lock = new ReentrantLock();

    void write(List<Row> rows) {
      assertThat(lock.isHeldByCurrentThread()).as("lock held in the writer").isTrue();
      storedRows.addAll(rows);
    }

    @Override
    void run() throws Exception {
      runConcurrently(
          2,
          thread -> {
            for (int id = thread; id < 40; id += 2) {
              lock.lock();
              try {
                write(createRows(id));
              } finally {
                lock.unlock();
              }
            }
          });
      assertStoredOnce(40);
    }
  }

  static final class CloseHoldingWritersLock extends Scenario {
    private final ReentrantLock lock = new ReentrantLock();
    private boolean closed;

    private void runLocked(Runnable action) {
      lock.lock();
      try {
        action.run();
      } finally {
        lock.unlock();
      }
    }

    void write(List<Row> rows) {
      runLocked(() -> {
        assertThat(closed).as("closed").isFalse();
        storedRows.addAll(rows);
      });
    }

    void close() {
      closed = true;
    }

    @Override
    void run() {
      IntStream.range(0, 5).forEach(id -> write(createRows(id)));
      runLocked(this::close);
      assertStoredOnce(5);
    }
  }

  static final class RotatedFileChannel extends Scenario {
    private FileChannel channel;

    void write(List<Row> rows) throws IOException {
      for (Row row : rows) {
        channel.write(ByteBuffer.wrap(new byte[] {(byte) row.id()}));
      }
    }

    @Override
    void run() throws IOException {
      for (int id = 0; id < 6; id += 2) {
        Path segment = Path.of("segment-" + id);
        channel = FileChannel.open(segment, CREATE, WRITE);
        write(createRows(id));
        write(createRows(id + 1));
        channel.close();
        assertThat(Files.readAllBytes(segment)).containsExactly(id, id + 1);
      }
    }
  }

  /** The producer drops a batch if the writer has not released a permit within one second. */
  static final class PermitReleasedByWriter extends Scenario {
    private final Semaphore permits = new Semaphore(2);

    void write(List<Row> rows) {
      storedRows.addAll(rows);
      permits.release(rows.size());
    }

    @Override
    void run() throws InterruptedException {
      for (int id = 0; id < 20; id++) {
        if (permits.tryAcquire(1, SECONDS)) {
          write(createRows(id));
        }
      }
      assertStoredOnce(20);
    }
  }

  static final class PooledRecordInstances extends Scenario {
    private final Set<Row> borrowedRows = Collections.newSetFromMap(new IdentityHashMap<>());

    void write(List<Row> rows) {
      rows.forEach(
          row -> assertThat(borrowedRows.remove(row)).as("row is a pooled instance").isTrue());
    }

    @Override
    void run() {
      for (int id = 0; id < 10; id += 2) {
        List<Row> rows = createRows(id + 1, id);
        borrowedRows.addAll(rows);
        write(rows);
        assertThat(borrowedRows).isEmpty();
      }
    }
  }

  static final class KeyGeneratedForSomeRecords extends Scenario {
    private int nextKey = 100;

    static final class Entity {
      final long time = System.currentTimeMillis();
      int key;
    }

    void write(List<Entity> entities) {
      entities.stream().filter(entity -> entity.key == 0).forEach(entity -> entity.key = nextKey++);
    }

    @Override
    void run() {
      List<Entity> entities = Stream.generate(Entity::new).limit(3).toList();
      entities.getFirst().key = 7;
      entities.forEach(entity -> write(List.of(entity)));
      assertThat(entities).map(entity -> entity.key).containsExactly(7, 100, 101);
    }
  }

  static final class CallerRetriesFailedWrite extends Scenario {
    private int callCount;

    void write(List<Row> rows) throws IOException {
      if (++callCount == 3) {
        throw new IOException("transient failure");
      }
      storedRows.addAll(rows);
    }

    @Override
    void run() {
      for (int id = 0; id < 5; id++) {
        try {
          write(createRows(id));
        } catch (IOException _) {
          id--;
        }
      }
      assertThat(getStoredIds()).containsExactly(0, 1, 2, 3, 4);
    }
  }

  abstract static class DatabaseScenario extends Scenario {
    Connection connection;

    abstract List<String> runStatementsAndGetExpectedRows() throws SQLException;

    void write(List<Row> rows) throws SQLException {
      TestDatabase.insertRows(connection, rows);
    }

    final void execute(String sql) throws SQLException {
      TestDatabase.execute(connection, sql);
    }

    @Override
    final void run() throws SQLException {
      try (Connection opened = TestDatabase.connect()) {
        connection = opened;
        write(createRows(1));
        List<String> expected = runStatementsAndGetExpectedRows();
        assertThat(TestDatabase.queryRows(connection)).isEqualTo(expected);
      }
    }
  }

  static final class RollbackAfterSqlBegin extends DatabaseScenario {
    @Override
    List<String> runStatementsAndGetExpectedRows() throws SQLException {
      execute("BEGIN");
      write(createRows(3, 2));
      execute("ROLLBACK");
      write(createRows(4));
      return List.of("1", "4");
    }
  }

  static final class UpdateAndDeleteAfterInsert extends DatabaseScenario {
    @Override
    List<String> runStatementsAndGetExpectedRows() throws SQLException {
      write(createRows(3, 2));
      execute("UPDATE item SET label = 'updated' WHERE id = 2");
      execute("DELETE FROM item WHERE id = 3");
      return List.of("1", "2updated");
    }
  }

  static final class ForeignKeyToWrittenRow extends DatabaseScenario {
    @Override
    List<String> runStatementsAndGetExpectedRows() throws SQLException {
      execute("CREATE TABLE child (item_id INT REFERENCES item (id))");
      write(createRows(2));
      execute("INSERT INTO child VALUES (2)");
      return List.of("1", "2");
    }
  }

  static final class MergeOnDuplicateKey extends DatabaseScenario {
    @Override
    List<String> runStatementsAndGetExpectedRows() throws SQLException {
      try {
        write(List.of(new Row(1, "merged")));
      } catch (BatchUpdateException _) {
        execute("MERGE INTO item VALUES (1, 'merged')");
      }
      return List.of("1merged");
    }
  }

  @PipelineSettings(writerClass = UndeployedClassLoader.Deployment.class)
  static final class UndeployedClassLoader extends Scenario {
    public static final class Deployment implements Runnable {
      record Event(long time) {}

      void write(List<Event> events) {}

      @Override
      public void run() {
        write(List.of(new Event(System.currentTimeMillis())));
      }
    }

    private static WeakReference<ClassLoader> deploy() throws Exception {
      URL[] classPath = {JvmBuilder.getCodeSource(Deployment.class).toUri().toURL()};
      try (var loader = new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader())) {
        Thread thread =
            new Thread(
                (Runnable)
                    loader.loadClass(Deployment.class.getName()).getConstructor().newInstance());
        thread.setContextClassLoader(loader);
        thread.start();
        thread.join();
        return new WeakReference<>(loader);
      }
    }

    @Override
    void run() throws Exception {
      awaitCollection(List.of(deploy(), deploy()));
    }
  }
}
