package io.inorder.intercept.method.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.inorder.delivery.deferred.journal.SerializedValues;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.fory.Fory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@SuppressWarnings({"JavaUtilDate", "JdkObsolete", "UnusedVariable"})
class RecordCodecTest {
  private static final RecordCodec CODEC = new RecordCodec(RecordCodecTest.class.getClassLoader());

  record Box(Object value) {}

  record Point(long time, String name) {}

  record Dated(ZonedDateTime at, Locale locale, ZoneId zone, Charset charset) {}

  record Flat(
      boolean flag,
      byte byteValue,
      char letter,
      short shortValue,
      int number,
      Long longValue,
      float ratio,
      Double amount,
      String text,
      Side side,
      BigDecimal price,
      UUID id,
      Instant at,
      LocalDateTime local) {}

  static final class FlatClass extends Base {
    static int constructorCallCount;
    private final long id;
    final byte[] body;

    FlatClass(long id, byte[] body) {
      super(-id);
      this.id = id;
      this.body = body;
      constructorCallCount++;
    }
  }

  enum Side {
    BUY,
    SELL {
      @Override
      public String toString() {
        return "sell";
      }
    }
  }

  static class Base {
    private final long id;

    Base(long id) {
      this.id = id;
    }
  }

  /** Not serializable, no default constructor, and a field that hides its parent's. */
  static final class Order extends Base {
    private final long id;
    List<Line> lines = new ArrayList<>();

    Order(long parentId, long id) {
      super(parentId);
      this.id = id;
    }
  }

  static final class Line {
    Order order;
    int quantity;
  }

  static final class Cached {
    transient String text;
  }

  @SuppressWarnings("ClassCanBeStatic")
  final class Inner {
    Object owner() {
      return RecordCodecTest.this;
    }
  }

  static final class Level {
    static final Level INFO = new Level(1);
    final int rank;

    Level(int rank) {
      this.rank = rank;
    }
  }

  static final class MutableConstant {
    static final MutableConstant SHARED = new MutableConstant();
    int value;
  }

  record Logged(Level level) {}

  record Counted(int copies) {
    Counted {
      copies++;
    }
  }

  /** Uses a serialization proxy, as Guava's collections and protocol buffers do. */
  static final class Replaced implements Serializable {
    private static final long serialVersionUID = 1;
    final String text;
    int cachedHash;

    Replaced(String text) {
      this.text = text;
    }

    Object writeReplace() {
      return new SerializationProxy(text.strip());
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Replaced that && text.equals(that.text);
    }

    @Override
    public int hashCode() {
      cachedHash = text.hashCode();
      return cachedHash;
    }
  }

  static final class SerializationProxy implements Serializable {
    private static final long serialVersionUID = 1;
    final String text;

    SerializationProxy(String text) {
      this.text = text;
    }

    Object readResolve() {
      return new Replaced(text);
    }
  }

  /**
   * Returns pairs of a typical and an edge value. The codec verifies only the first of each type.
   */
  static Stream<List<Object>> createTypicalAndEdgeValues() {
    ZonedDateTime summer = ZonedDateTime.parse("2024-10-27T02:30+02:00[Europe/Berlin]");
    Timestamp beforeEpoch = new Timestamp(-1500);
    beforeEpoch.setNanos(123_456_789);
    TreeMap<String, Integer> reversed = new TreeMap<>(Comparator.reverseOrder());
    reversed.putAll(Map.of("a", 1, "b", 2));
    Map<String, Object> withNulls = new HashMap<>();
    withNulls.put(null, 1);
    withNulls.put("a", null);
    return Stream.of(
        List.of("a", "\ud800 unpaired, é, 😀, \0"),
        List.of('a', '\uffff'),
        List.of(1L, Long.MIN_VALUE),
        List.of(1.0, -0.0),
        List.of(1f, Float.NaN),
        List.of(BigDecimal.ONE, new BigDecimal("-1.2300E+400")),
        List.of(BigDecimal.ONE, new BigDecimal("0.00")),
        List.of(BigInteger.ONE, BigInteger.TEN.pow(5000).negate()),
        List.of(new UUID(0, 0), new UUID(-1, Long.MIN_VALUE)),
        List.of(URI.create("a:b"), URI.create("s://u@[::1]:1/%20é?q#f")),
        List.of(Locale.US, Locale.forLanguageTag("zh-Hant-TW-u-ca-roc")),
        List.of(Locale.ROOT, Locale.of("not a language", "", "x")),
        List.of(Currency.getInstance("EUR"), Currency.getInstance("XXX")),
        List.of(StandardCharsets.UTF_8, StandardCharsets.UTF_16),
        List.of(Instant.EPOCH, Instant.MIN),
        List.of(Duration.ZERO, Duration.ofNanos(-1)),
        List.of(Period.ZERO, Period.of(-1, 14, 40)),
        List.of(LocalDate.EPOCH, LocalDate.MAX),
        List.of(LocalTime.NOON, LocalTime.MAX),
        List.of(summer.toLocalDateTime(), LocalDateTime.MIN),
        List.of(summer.toOffsetDateTime(), OffsetDateTime.MAX),
        List.of(OffsetTime.MIN, OffsetTime.MAX),
        List.of(summer, summer.withLaterOffsetAtOverlap()),
        List.of(summer, summer.withZoneSameInstant(ZoneOffset.ofTotalSeconds(-3723))),
        List.of(ZoneId.of("Asia/Tokyo"), ZoneId.of("UTC+01:30")),
        List.of(Year.of(2000), Year.of(Year.MIN_VALUE)),
        List.of(YearMonth.of(2000, 1), YearMonth.of(-99_999, 12)),
        List.of(MonthDay.of(1, 1), MonthDay.of(2, 29)),
        List.of(new Date(0), new Date(Long.MIN_VALUE)),
        List.of(new Timestamp(0), beforeEpoch),
        List.of(new java.sql.Date(0), new java.sql.Date(123_456_789)),
        List.of(new java.sql.Time(0), new java.sql.Time(123_456_789)),
        List.of(Side.BUY, Side.SELL),
        List.of(new byte[0], new byte[] {-1, 0}),
        List.of(new String[] {"a"}, new String[] {null, ""}),
        List.of(new int[][] {{1}}, new int[][] {{1}, null, {}}),
        List.of(Optional.of("a"), Optional.empty()),
        List.of(List.of(1), List.of(1, "mixed")),
        List.of(Stream.of(1).toList(), Stream.of(1, null).toList()),
        List.of(Arrays.asList("a"), Arrays.asList("a", null)),
        List.of(new LinkedList<>(List.of(1)), new LinkedList<>(Arrays.asList(null, 1))),
        List.of(Set.of(1), Set.of(1, 2, 3)),
        List.of(new HashSet<>(Set.of(1)), new HashSet<>(Arrays.asList(null, 1))),
        List.of(new HashMap<>(Map.of("a", 1)), withNulls),
        List.of(new LinkedHashMap<>(Map.of("a", 1)), new LinkedHashMap<>(reversed)),
        List.of(new TreeMap<>(Map.of("a", 1)), reversed),
        List.of(new ConcurrentHashMap<>(), new ConcurrentHashMap<>(reversed)),
        List.of(Map.of("a", 1), Map.of("a", Map.of("b", List.of(new Point(1, "p"))))),
        List.of(EnumSet.of(Side.BUY), EnumSet.noneOf(DayOfWeek.class)),
        List.of(new EnumMap<>(Map.of(Side.BUY, 1)), new EnumMap<>(Map.of(Side.SELL, "x"))),
        List.of(Collections.emptyList(), Collections.unmodifiableList(new ArrayList<>(List.of(1)))),
        List.of(Collections.emptyMap(), Collections.unmodifiableMap(withNulls)),
        List.of(ByteBuffer.allocate(1), ByteBuffer.wrap(new byte[] {1, 2, 3})),
        List.of(new Point(1, "a"), new Point(Long.MIN_VALUE, null)));
  }

  @ParameterizedTest
  @MethodSource("createTypicalAndEdgeValues")
  void roundTripsValues(List<Object> values) throws CodecException {
    for (Object value : values) {
      assertThat(((Box) roundTrip(new Box(value))).value()).isEqualTo(value);
    }
  }

  @Test
  void roundTripsFlatRecords() throws CodecException {
    Flat empty =
        new Flat(
            false, (byte) 0, 'a', (short) 0, 0, null, 0, null, null, null, null, null, null, null);
    roundTrip(empty);
    List<Flat> batch = new ArrayList<>(List.of(empty));
    for (String text : List.of("", "?", "é\0", "€", "\ud800", "😀", "x".repeat(100_000))) {
      batch.add(
          new Flat(
              true,
              Byte.MIN_VALUE,
              '\uffff',
              Short.MIN_VALUE,
              -1,
              Long.MAX_VALUE,
              Float.NaN,
              -0.0,
              text,
              Side.SELL,
              new BigDecimal("-1.2300E+400"),
              new UUID(-1, 2),
              Instant.MAX,
              LocalDateTime.MIN));
    }

    assertThat(CODEC.decode(CODEC.encode(batch.toArray()))).isEqualTo(batch.toArray());
  }

  @Test
  void copiesFlatClassWithoutConstructor() throws CodecException {
    FlatClass original = new FlatClass(7, new byte[] {1, 2});
    int constructorCallCount = FlatClass.constructorCallCount;

    FlatClass copy = (FlatClass) roundTrip(original);

    assertThat(List.of(copy.id, ((Base) copy).id)).containsExactly(7L, -7L);
    assertThat(copy.body).isEqualTo(original.body).isNotSameAs(original.body);
    assertThat(FlatClass.constructorCallCount).isEqualTo(constructorCallCount);
  }

  @Test
  void roundTripsFieldsThatWereNullInFirstCall() throws CodecException {
    roundTrip(new Dated(null, null, null, null));
    Dated dated =
        new Dated(
            ZonedDateTime.parse("2024-10-27T02:30+01:00[Europe/Berlin]"),
            Locale.forLanguageTag("sr-Latn-RS"),
            ZoneOffset.UTC,
            StandardCharsets.ISO_8859_1);

    assertThat(roundTrip(dated)).isEqualTo(dated);
  }

  @Test
  void roundTripsPrivateFieldsAndCycles() throws CodecException {
    Order order = createOrder(3);

    Order copy = (Order) roundTrip(order);

    assertThat(copy).isNotSameAs(order).usingRecursiveComparison().isEqualTo(order);
    assertThat(((Base) copy).id).isEqualTo(1);
    assertThat(copy.id).isEqualTo(2);
    assertThat(copy.lines).allMatch(line -> line.order == copy);
  }

  @Test
  void storesSharedObjectOnce() throws CodecException {
    Object[] boxes = new Object[1000];
    Arrays.setAll(boxes, i -> new Box(null));
    int baselineBytes = CODEC.encode(boxes).size();
    for (Object shared : List.of(IntStream.range(0, 1000).boxed().toList(), new byte[4000])) {
      Arrays.setAll(boxes, i -> new Box(shared));

      assertThat(CODEC.encode(boxes).size()).isLessThan(baselineBytes + 20_000);
    }
  }

  @Test
  void roundTripsMixedClassesAndNulls() throws CodecException {
    Object[] batch = {new Point(1, "a"), null, "text", new Box(2), new Point(3, "c")};

    assertThat(CODEC.decode(CODEC.encode(batch))).isEqualTo(batch);
    assertThat(CODEC.decode(CODEC.encode(new Object[0]))).isEmpty();
    assertThat(CODEC.decode(CODEC.encode(new Object[2]))).containsExactly(null, null);
  }

  @Test
  void preservesQueueOrder() throws CodecException {
    ArrayDeque<Integer> queue = new ArrayDeque<>(List.of(3, 1, 2));

    assertThat((ArrayDeque<?>) roundTrip(queue))
        .map(Object::toString)
        .containsExactly("3", "1", "2");
  }

  @Test
  void encodesEqualValuesToEqualBytes() throws CodecException {
    SerializedValues first = CODEC.encode(new Object[] {"table", new Point(1, "a")});
    CODEC.encode(new Object[] {new Box(Side.BUY), new Point(2, "b")});

    assertThat(CODEC.encode(new Object[] {"table", new Point(1, "a")})).isEqualTo(first);
    assertThat(CODEC.encode(new Object[] {"table", new Point(1, "b")})).isNotEqualTo(first);
  }

  @Test
  void snapshotCopiesOnlyMutableRecords() throws CodecException {
    Line line = new Line();
    line.quantity = 1;
    Point point = new Point(1, "a");
    Object[] records = {line, point};

    SerializedValues encoded = CODEC.encode(records);
    line.quantity = 2;
    Object[] snapshot = CODEC.createSnapshot(records, encoded);

    assertThat(((Line) snapshot[0]).quantity).isEqualTo(1);
    assertThat(snapshot[1]).isSameAs(point);
    assertThat(CODEC.areImmutable(new Object[] {point, null, "text"})).isTrue();
    assertThat(CODEC.areImmutable(new Object[] {point, new Box(1)})).isFalse();
  }

  @Test
  void rejectsHandleInPreviouslyAcceptedField() throws CodecException {
    roundTrip(new Box(null));
    Runnable lambda = () -> {};
    for (Object handle :
        List.of(
            lambda,
            new CompletableFuture<>(),
            new ByteArrayInputStream(new byte[1]),
            List.of(Thread.currentThread()))) {
      assertThatThrownBy(() -> roundTrip(new Box(handle)))
          .isInstanceOf(CodecException.class)
          .hasMessageContaining("RecordCodecTest$Box.value");
    }
  }

  @Test
  void rejectsLossyCopyWithoutQuotingContents() throws CodecException {
    Cached cached = new Cached();
    roundTrip(cached);
    cached.text = "secret";

    assertThatThrownBy(() -> roundTrip(cached))
        .hasMessageContaining("Cached.text is transient")
        .hasMessageNotContaining("secret");
    assertThatThrownBy(() -> roundTrip(new Inner())).hasMessageContaining("make it static");
    assertThatThrownBy(() -> roundTrip(new Counted(0)))
        .hasMessageContaining("Counted.copies differs after encoding and decoding");
  }

  @Test
  void verifiesSerializationProxyOnEveryCall() throws CodecException {
    Replaced replaced = new Replaced("a");
    assertThat(replaced.hashCode()).isEqualTo(replaced.cachedHash);

    assertThat(roundTrip(replaced)).isEqualTo(replaced);
    assertThatThrownBy(() -> roundTrip(new Replaced("a ")))
        .hasMessageContaining("differs after encoding and decoding");
  }

  @Test
  void preservesIdentityOfImmutableConstants() throws CodecException {
    assertThat(((Logged) roundTrip(new Logged(Level.INFO))).level()).isSameAs(Level.INFO);
    assertThat(((Level) roundTrip(new Level(2))).rank).isEqualTo(2);
    assertThatThrownBy(() -> roundTrip(MutableConstant.SHARED))
        .hasMessageContaining("differs after encoding and decoding");
  }

  @Test
  void rejectsExcessiveNesting() {
    Object nested = "core";
    for (int i = 0; i < 100_000; i++) {
      nested = new Box(nested);
    }
    Object deep = nested;

    assertThatThrownBy(() -> roundTrip(deep)).hasMessageContaining("nested more than 100 deep");
  }

  @Test
  void comparesStateWithoutEquals() {
    Order changed = createOrder(2);
    changed.lines.get(1).quantity++;

    assertThat(CODEC.hasEqualState(createOrder(2), createOrder(2))).isTrue();
    assertThat(CODEC.hasEqualState(createOrder(2), changed)).isFalse();
  }

  @Test
  void classifiesOnlyDataAsValue() {
    assertThat(Arrays.asList("a", 1, null, Side.SELL, List.of(new Point(1, "a")), new int[1]))
        .allMatch(CODEC::isValue);
    assertThat(List.of(new Object(), new Line(), new Box(new CompletableFuture<>())))
        .noneMatch(CODEC::isValue);
  }

  @Test
  void supportsConcurrentUse() {
    List<CompletableFuture<Void>> threads = new ArrayList<>();
    for (int t = 0; t < 4; t++) {
      String name = "thread " + t;
      Runnable work =
          () -> {
            for (int i = 0; i < 500; i++) {
              Box box = new Box(new Point(i, name));
              assertThat(box).satisfies(b -> assertThat(roundTrip(b)).isEqualTo(b));
            }
          };
      threads.add(CompletableFuture.runAsync(work, task -> new Thread(task).start()));
    }
    threads.forEach(CompletableFuture::join);
  }

  @Test
  void rejectsNewerOrTruncatedEncoding() throws CodecException {
    byte[] bytes = CODEC.encode(new Object[] {new Point(1, "abc")}).bytes();
    for (int length = 0; length < bytes.length; length++) {
      SerializedValues truncated = new SerializedValues(Arrays.copyOf(bytes, length));
      assertThatThrownBy(() -> CODEC.decode(truncated)).isInstanceOf(CodecException.class);
    }
    bytes[0] = 3;

    assertThatThrownBy(() -> CODEC.decode(new SerializedValues(bytes)))
        .hasMessageContaining("format 3");
  }

  @Test
  void storesVersionOfBundledFory() throws CodecException, IOException {
    Properties fory = new Properties();
    try (InputStream in =
        Fory.class.getResourceAsStream(
            "/META-INF/maven/org.apache.fory/fory-core/pom.properties")) {
      fory.load(in);
    }

    assertThat(RecordCodec.FORY_VERSION)
        .as("before changing FORY_VERSION, check in a journal written with the old version")
        .isEqualTo(fory.getProperty("version"));
    assertThat(CODEC.encode(new Object[] {new Box(1)}).bytes())
        .containsSequence(RecordCodec.FORY_VERSION.getBytes(StandardCharsets.UTF_8));
  }

  @Test
  void decodesOtherForyVersionOrNamesBothVersions() throws CodecException {
    byte[] bytes = CODEC.encode(new Object[] {new Box(1)}).bytes();
    bytes[2] = '9';
    SerializedValues truncated = new SerializedValues(Arrays.copyOf(bytes, bytes.length - 4));

    assertThat(CODEC.decode(new SerializedValues(bytes))).containsExactly(new Box(1));
    assertThatThrownBy(() -> CODEC.decode(truncated))
        .hasMessageContainingAll("encoded by Fory 9.", "has Fory " + RecordCodec.FORY_VERSION);
  }

  private static Order createOrder(int count) {
    Order order = new Order(1, 2);
    for (int i = 0; i < count; i++) {
      Line line = new Line();
      line.order = order;
      line.quantity = i;
      order.lines.add(line);
    }
    return order;
  }

  private static Object roundTrip(Object value) throws CodecException {
    return CODEC.decode(CODEC.encode(new Object[] {value}))[0];
  }
}
