package io.inorder.it.ordering;

import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.List;

/** Writes through methods that a configuration can name only by a supertype. */
final class HierarchyApp {
  record Row(String name, long time) {}

  interface Inbox {
    void offer(Row row);
  }

  interface Sink<T> {
    void accept(Collection<T> rows);
  }

  interface DefaultSink {
    default void accept(List<Row> rows) {
      printRows("default", rows);
    }
  }

  interface Mapper {
    void insert(List<Row> rows);
  }

  abstract static class Dao {
    void save(List<Row> rows) {
      printRows("overridden", rows);
    }
  }

  abstract static class Parent {
    void store(List<Row> rows) {
      printRows("inherited", rows);
    }
  }

  static final class Child extends Parent {}

  static final class AuditedDao extends Dao {
    @Override
    void save(List<Row> rows) {
      printRows("overriding", rows);
      super.save(rows);
    }
  }

  static final class RowSink implements Sink<Row> {
    @Override
    public void accept(Collection<Row> rows) {
      printRows("interface", rows);
    }
  }

  static final class Mailbox implements Inbox {
    @Override
    public void offer(Row row) {}
  }

  private HierarchyApp() {}

  public static void main(String[] arguments) {
    long start = System.currentTimeMillis() - 60_000;
    Row first = new Row("a", start);
    Row second = new Row("b", start + 1);
    Row tied = new Row("c", start + 1);
    Row last = new Row("d", start + 2);
    List.of(first, second, tied, last).forEach(new Mailbox()::offer);

    Sink<Row> sink = new RowSink();
    DefaultSink defaultSink = new DefaultSink() {};
    Dao dao = new AuditedDao();
    Child child = new Child();
    Mapper mapper = createMapper();
    for (List<Row> batch : List.of(List.of(first), List.of(last, tied), List.of(second))) {
      sink.accept(batch);
      defaultSink.accept(batch);
      dao.save(batch);
      child.store(batch);
      mapper.insert(batch);
    }
  }

  private static Mapper createMapper() {
    return (Mapper)
        Proxy.newProxyInstance(
            Mapper.class.getClassLoader(),
            new Class<?>[] {Mapper.class},
            (proxy, method, args) -> {
              printRows("proxy", (Collection<?>) args[0]);
              return null;
            });
  }

  private static void printRows(String writer, Collection<?> rows) {
    rows.forEach(row -> System.out.println(writer + ": " + ((Row) row).name));
  }
}
