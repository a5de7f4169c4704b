package io.inorder.record;

import java.lang.reflect.Method;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** One writer per signature type, shared by the tests of the agent and of {@code check}. */
@SuppressWarnings("NonApiType") // Applications do declare concrete collections.
public interface WriterFixtures {
  record Event(long time) {}

  record Request(String table, List<Event> events) {}

  record Publisher(String name) {}

  record Transaction(String id) {}

  interface Done {
    void finished(int count);
  }

  @SuppressWarnings("serial")
  final class Events extends ArrayList<Event> {}

  @SuppressWarnings("serial")
  final class NamedEvents extends ArrayList<Event> {
    String name;
  }

  static Method getMethod(String name) {
    return Arrays.stream(WriterFixtures.class.getMethods())
        .filter(method -> method.getName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  void list(List<Event> batch);

  void collection(Collection<? extends Event> batch);

  void iterable(Iterable<Event> batch);

  void set(Set<Event> batch);

  void queue(Queue<Event> batch);

  void arrayDeque(ArrayDeque<Event> batch);

  void ownList(Events batch);

  void array(Event[] batch);

  void varargs(String table, Event... batch);

  void one(String table, Event event);

  <T> void erased(T value);

  void request(Request request);

  void map(Map<String, Object> request);

  void further(int number, List<Event> batch, Object more);

  void values(
      List<Event> batch,
      Path file,
      Instant at,
      TimeUnit unit,
      Publisher publisher,
      Transaction transaction);

  int[] counts(List<Event> batch);

  Boolean flag(List<Event> batch);

  void nothing(int number);

  void iterator(Iterator<Event> batch);

  void stream(Stream<Event> batch);

  void treeSet(TreeSet<Event> batch);

  void hashSet(HashSet<Event> batch);

  void liveQueue(BlockingQueue<Event> batch);

  void namedList(NamedEvents batch);

  void buffer(Event[] buffer, int length);

  void connection(Connection connection, List<Event> batch);

  void consumer(List<Event> batch, Consumer<String> done);

  void callback(List<Event> batch, Done done);

  CompletableFuture<Void> future(List<Event> batch);

  Flow.Publisher<Void> reactive(List<Event> batch);

  List<Long> keys(List<Event> batch);
}
