package io.inorder.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.inorder.passthrough.PassThroughException;
import io.inorder.record.WriterFixtures.Event;
import io.inorder.record.WriterFixtures.Request;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class BatchAccessorTest {
  private static final Event A = new Event(1);
  private static final Event B = new Event(2);
  private static final Event C = new Event(3);

  record Call(String writer, Object argument) {}

  static final class Envelope {
    static int constructorCallCount;
    final String tenant = new String(new char[] {'t'});
    private final Request inner;

    Envelope(Request inner) {
      constructorCallCount++;
      this.inner = inner;
    }

    Request getBody() {
      return inner;
    }

    List<Event> getCopy() {
      return new ArrayList<>(inner.events());
    }
  }

  static Stream<Call> createContainerCalls() {
    WriterFixtures.Events customList = new WriterFixtures.Events();
    customList.add(A);
    return Stream.of(
        new Call("list", List.of(A)),
        new Call("collection", Set.of(A)),
        new Call("iterable", List.of(A)),
        new Call("set", Set.of(A)),
        new Call("hashSet", new HashSet<>(Set.of(A))),
        new Call("queue", new ArrayDeque<>(List.of(A))),
        new Call("arrayDeque", new ArrayDeque<>(List.of(A))),
        new Call("ownList", customList),
        new Call("array", new Event[] {A}),
        new Call("erased", List.of(A)),
        new Call("erased", new Event[] {A}));
  }

  @ParameterizedTest
  @MethodSource("createContainerCalls")
  void rebuildsContainerWithoutModifyingOriginal(Call call) throws Exception {
    Object[] args = {call.argument};
    BatchAccessor accessor = resolveAccessor(call.writer, args);

    Object[] newArgs =
        accessor.withRecords(accessor.withRecords(args, new Object[0]), new Object[] {C, A, B});

    assertThat(newArgs[0])
        .isInstanceOf(WriterFixtures.getMethod(call.writer).getParameterTypes()[0]);
    assertThat(
            newArgs[0] instanceof Event[] array
                ? Arrays.asList(array)
                : List.copyOf((Collection<?>) newArgs[0]))
        .isEqualTo(List.of(C, A, B));
    assertThat(accessor.getRecords(args)).containsExactly(A);
    assertThat(List.of(accessor.isSingleRecord(), accessor.hasExtraArguments()))
        .containsOnly(false);
  }

  @Test
  void returnsRecordsAsObjectArrayCopy() throws Exception {
    Event[] batch = {A, B};
    Object[] args = {"t", batch};
    Object[] records = resolveAccessor("varargs", args).getRecords(args);

    records[0] = "other";

    assertThat(batch).containsExactly(A, B);
  }

  @Test
  void endsSetBatchAtFirstDuplicate() throws Exception {
    Object[] args = {Set.of(A)};
    BatchAccessor accessor = resolveAccessor("set", args);

    assertThat(accessor.countFitting(new Object[] {A, B, A, C})).isEqualTo(2);
    assertThatThrownBy(() -> accessor.withRecords(args, new Object[] {A, A}))
        .hasMessageContaining("would drop");
  }

  @Test
  void supportsSingleRecordWriter() throws Exception {
    Object[] args = {"t", A};
    BatchAccessor accessor = resolveAccessor("one", args);

    assertThat(accessor.isSingleRecord()).isTrue();
    assertThat(accessor.countFitting(new Object[] {B, C})).isEqualTo(1);
    assertThat(accessor.withRecords(args, new Object[] {B})).containsExactly("t", B);
    assertThat(accessor.getExtraArguments(args)).containsExactly("t");
  }

  @Test
  void findsTheRecordsAmongOtherCollections() throws Exception {
    Object[] args = {9, List.of(A, B), List.of("column")};

    assertThat(resolveAccessor("further", args).getExtraArguments(args))
        .containsExactly(9, List.of("column"));
  }

  @Test
  void copiesAJavaRecord() throws Exception {
    Object[] args = {new Request("t", List.of(A))};
    BatchAccessor accessor = resolveAccessor("request", args, "records = events");

    assertThat(accessor.withRecords(args, new Object[] {B, C}))
        .containsExactly(new Request("t", List.of(B, C)));
    assertThat(accessor.getExtraArguments(args)).containsExactly("t");
  }

  @Test
  void copiesNestedWrappersWithoutRunningAConstructor() throws Exception {
    Envelope original = new Envelope(new Request("table", List.of(A)));
    Object[] args = {original};
    int constructorCallCount = Envelope.constructorCallCount;
    BatchAccessor accessor = resolveAccessor("erased", args, "records = body.events");

    Envelope copy = (Envelope) accessor.withRecords(args, new Object[] {B})[0];

    assertThat(copy.getBody()).isEqualTo(new Request("table", List.of(B)));
    assertThat(copy.tenant).isSameAs(original.tenant);
    assertThat(original.getBody().events()).containsExactly(A);
    assertThat(Envelope.constructorCallCount).isEqualTo(constructorCallCount);
    assertThat(accessor.getExtraArguments(args)).containsExactly("t", "table");
  }

  @Test
  void copiesAMapWithEveryAliasOfItsRecords() throws Exception {
    List<Event> batch = List.of(A, B);
    Object[] args = {Map.of("list", batch, "param1", batch, "table", "t")};
    BatchAccessor accessor = resolveAccessor("map", args, "records = list");

    assertThat(accessor.withRecords(args, new Object[] {C}))
        .containsExactly(Map.of("list", List.of(C), "param1", List.of(C), "table", "t"));
    assertThat(accessor.getExtraArguments(args)).containsExactly("table", "t");
  }

  @Test
  void returnsSizeZeroForUnsupportedArgument() throws Exception {
    BatchAccessor accessor = resolveAccessor("iterable", new Object[] {List.of(A)});
    Iterable<Event> singleUseIterable = () -> List.of(A).iterator();

    assertThat(Arrays.asList(null, singleUseIterable, new LinkedBlockingQueue<>(List.of(A))))
        .allSatisfy(value -> assertThat(accessor.size(new Object[] {value})).isZero());
  }

  @Test
  void clearsOnlyMutableBatch() throws Exception {
    List<Event> mutable = new ArrayList<>(List.of(A));
    BatchAccessor accessor = resolveAccessor("list", new Object[] {mutable});

    accessor.clear(new Object[] {mutable});
    accessor.clear(new Object[] {List.of(A)});

    assertThat(mutable).isEmpty();
  }

  @Test
  void resolvesNothingFromEmptyCall() throws Exception {
    assertThat(findAccessor("list", new Object[] {List.of()})).isEmpty();
    assertThat(findAccessor("list", new Object[] {null})).isEmpty();
    assertThat(findAccessor("request", new Object[] {new Request("t", null)}, "records = events"))
        .isEmpty();
    assertThat(findAccessor("further", new Object[] {1, List.of(), List.of("column")})).isEmpty();
  }

  @Test
  void resolvesOrRejectsMistypedPath() throws Exception {
    Map<String, Integer> row = Map.of("tiem", 1);
    Object[] rows = {1, List.of(row), null};
    Object[] one = {"t", row};

    assertThat(resolveAccessor("further", rows).getRecords(rows)).containsExactly(row);
    assertThat(resolveAccessor("one", one).getRecords(one)).containsExactly(row);
    assertUnsupported(
        "no 'time' of",
        "further",
        new Object[] {1, List.of(new WriterFixtures.Publisher("p")), null});
    assertUnsupported(
        "pipeline.p.records = rwos",
        "map",
        new Object[] {Map.of("rows", List.of(A))},
        "records = rwos");
  }

  @Test
  void rejectsContainersThatCannotBeRebuilt() {
    WriterFixtures.NamedEvents named = new WriterFixtures.NamedEvents();
    named.add(A);
    Iterable<Event> singleUseIterable = () -> List.of(A).iterator();

    assertUnsupported("own iteration order", "treeSet", new Object[] {new TreeSet<>()});
    assertUnsupported(
        "other threads may add",
        "collection",
        new Object[] {new LinkedBlockingQueue<>(List.of(A))});
    assertUnsupported("cannot be built from records alone", "namedList", new Object[] {named});
    assertUnsupported("iterable only once", "iterable", new Object[] {singleUseIterable});
    assertUnsupported(
        "is computed",
        "erased",
        new Object[] {new Envelope(new Request("t", List.of(A)))},
        "records = copy");
  }

  @Test
  void namesInvalidSetting() {
    Object[] args = {new Request("t", List.of(A))};

    assertUnsupported("set pipeline.p.records if it is a wrapper", "request", args);
    assertUnsupported("must lead to a collection or an array", "request", args, "records = table");
    assertUnsupported("which has: events, table", "request", args, "records = evnets");
  }

  private static void assertUnsupported(
      String remedy, String writer, Object[] args, String... settings) {
    assertThatThrownBy(() -> findAccessor(writer, args, settings))
        .isInstanceOf(PassThroughException.class)
        .hasMessageContaining(remedy);
  }

  private static BatchAccessor resolveAccessor(String writer, Object[] args, String... settings)
      throws PassThroughException {
    return findAccessor(writer, args, settings).orElseThrow();
  }

  private static Optional<BatchAccessor> findAccessor(
      String writer, Object[] args, String... settings) throws PassThroughException {
    return BatchAccessor.of(
        WriterFixtures.getMethod(writer), TestConfigs.createConfig("time", settings), args);
  }
}
