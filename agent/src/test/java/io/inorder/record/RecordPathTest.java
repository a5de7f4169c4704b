package io.inorder.record;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordPathTest {
  private static final String JSON =
      """
      {"skipped": {"id": 0, "list": [{"id": 0}]}, "@timestamp": "now", "id": 7, "price": 1.50, "paid": true,
       "none": null, "lines": [{"id": 1}, {"id": 2}], "nested": "{\\"id\\": 8}", "é": {"a" : [1, 2]}}
      """;

  record Box(Object content) {}

  @SuppressWarnings({"UnusedVariable", "UnusedMethod"}) // Read by the paths under test.
  static class Parent {
    private final long inherited = 1;
    private final String both = "field";

    private String getBoth() {
      return "getter";
    }

    boolean isOpen() {
      return true;
    }

    Object getBroken() {
      throw new AssertionError("secret");
    }
  }

  static final class Child extends Parent {}

  /** Like a JSON tree or an Avro record. */
  public static final class Row {
    public Object get(String name) {
      return name + "!";
    }
  }

  @Test
  void readsMembersOfAnyVisibility() {
    assertThat(read("inherited", new Child())).isEqualTo(1L);
    assertThat(read("both", new Child())).isEqualTo("getter");
    assertThat(read("getBoth", new Child())).isEqualTo("getter");
    assertThat(read("open", new Child())).isEqualTo(true);
    assertThat(read("content.content", new Box(Optional.of(new Box(2))))).isEqualTo(2);
    assertThat(read("column", new Row())).isEqualTo("column!");
  }

  @Test
  void readsMapKeysEvenIfAMapHasSuchAMember() {
    Map<String, Object> map =
        new HashMap<>(
            Map.of("size", 40, "table", "t", "empty", "no", "class", "c", "inner", Map.of("0", 3)));

    assertThat(List.of("size", "table", "empty", "class", "inner.0"))
        .map(path -> read(path, map))
        .containsExactly(40, "t", "no", "c", 3);
    assertThat(read("absent", map)).isNull();
    assertThat(read("a", new TreeMap<>(Map.of(1, 2)))).isNull();
  }

  @Test
  void readsIndexes() {
    assertThat(read("1.content", List.of("a", new Box(2)))).isEqualTo(2);
    assertThat(read("0", new String[] {"a"})).isEqualTo("a");
    assertThat(read("1", new String[] {"a"})).isNull();
  }

  @Test
  void readsJsonInTextAndBytes() {
    for (Object json :
        List.of(JSON, JSON.getBytes(UTF_8), "\uFEFF" + JSON, ("\uFEFF" + JSON).getBytes(UTF_8))) {
      assertThat(List.of("id", "@timestamp", "price", "paid", "lines.1.id", "nested.id", "é"))
          .map(path -> read("content." + path, new Box(json)))
          .containsExactly(7L, "now", new BigDecimal("1.50"), true, 2L, 8L, "{\"a\":[1,2]}");
      assertThat(List.of("none", "absent", "lines.2.id", "lines.id", "id.deeper"))
          .map(path -> read(path, json))
          .containsOnlyNulls();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "plain", "{", "{\"a\": [", "{\"id\":", "{id: 1}", "[[[["})
  void readsNullFromMalformedJson(String text) {
    assertThat(read("id", text)).isNull();
    assertThat(read("id", text.getBytes(UTF_8))).isNull();
  }

  @Test
  void readsNullFromDeeplyNestedJson() {
    assertThat(read("id", "{\"a\":" + "[".repeat(1_000_000))).isNull();
  }

  @Test
  void readsRecordsOfMultipleClasses() {
    RecordPath path = RecordPath.of("content");

    assertThat(
            List.of(
                new Child(), new Box(1), Map.of("content", 2), "{\"content\": \"3\"}", new Box(4)))
        .map(path::read)
        .containsExactly(null, 1, 2, "3", 4);
  }

  @Test
  void explainsANullWithoutShowingContents() {
    assertThat(RecordPath.of("inherted").explainNull(new Child()))
        .contains("no 'inherted'", "both, broken, inherited");
    assertThat(read("broken", new Child())).isNull();
    assertThat(RecordPath.of("broken").explainNull(new Child()))
        .contains("threw java.lang.AssertionError")
        .doesNotContain("secret");
    assertThat(RecordPath.of("content.a.b").explainNull(new Box("secret")))
        .contains("not JSON with a value at 'a.b'")
        .doesNotContain("secret");
  }

  private static Object read(String path, Object root) {
    return RecordPath.of(path).read(root);
  }
}
