package io.inorder.runtime;

import io.inorder.config.Config;
import io.inorder.config.PipelineConfig;
import io.inorder.intercept.method.WriterMethod;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** A writer that passes its batches to a callback. */
final class TestStore {
  static final String CONFIG =
      """
      mode = order
      dir = unused
      pipeline.p.delivery = deferred
      pipeline.p.writer = io.inorder.runtime.TestStore#write
      pipeline.p.late-writer = io.inorder.runtime.TestStore#writeLate
      pipeline.p.timestamp = time
      pipeline.p.timestamp-unit = ns
      pipeline.p.durability = os
      """;

  record Row(long id, long time, int key) {}

  private final BiConsumer<List<Row>, Boolean> sink;

  /** {@code sink} receives each batch and whether it is late, and may throw. */
  TestStore(BiConsumer<List<Row>, Boolean> sink) {
    this.sink = sink;
  }

  void write(List<Row> rows) {
    sink.accept(rows, false);
  }

  void writeLate(List<Row> rows) {
    sink.accept(rows, true);
  }

  static PipelineConfig createConfig(Map<String, Object> settings) {
    var text = new StringBuilder(CONFIG);
    settings.forEach((key, value) -> text.append("pipeline.p." + key + " = " + value + "\n"));
    return Config.parse(text.toString()).getPipelines().get(0);
  }

  static WriterMethod createWriterMethod() throws ReflectiveOperationException {
    Method method = TestStore.class.getDeclaredMethod("write", List.class);
    return new WriterMethod(
        method,
        MethodHandles.lookup()
            .unreflect(method)
            .asSpreader(Object[].class, 1)
            .asType(MethodType.methodType(Object.class, Object.class, Object[].class)));
  }
}
