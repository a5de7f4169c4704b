package io.inorder.it.support;

import java.util.List;

/**
 * One completed call of a real writer in {@link ScriptedApp}, timed by that JVM's monotonic clock.
 */
public record WriterCall(
    boolean late, String thread, long startNanos, long endNanos, List<String> names) {

  /** Returns the calls so far, in completion order. */
  public static List<WriterCall> parseAll(RunningJvm app) {
    return app.getLines().stream()
        .filter(line -> line.startsWith("WRITE "))
        .map(WriterCall::parse)
        .toList();
  }

  /** Returns the names of the records written so far to either channel. */
  public static List<String> getWrittenNames(RunningJvm app) {
    return collectNames(parseAll(app));
  }

  public static List<String> getMainChannelNames(RunningJvm app) {
    return collectNames(parseAll(app).stream().filter(call -> !call.late).toList());
  }

  public static List<String> getLateChannelNames(RunningJvm app) {
    return collectNames(parseAll(app).stream().filter(WriterCall::late).toList());
  }

  /** Waits for the first call that writes the record {@code name}. */
  public static WriterCall awaitWrite(RunningJvm app, String name) {
    app.waitUntil("the write of " + name, () -> getWrittenNames(app).contains(name));
    return parseAll(app).stream()
        .filter(call -> call.names.contains(name))
        .findFirst()
        .orElseThrow();
  }

  /** Returns true if the call ran on one of the agent's threads. */
  public boolean isDeferred() {
    return thread.startsWith("inorder-");
  }

  private static List<String> collectNames(List<WriterCall> calls) {
    return calls.stream().flatMap(call -> call.names.stream()).toList();
  }

  private static WriterCall parse(String line) {
    String[] fields = line.split(" ", 6);
    return new WriterCall(
        fields[1].equals("late"),
        fields[2],
        Long.parseLong(fields[3]),
        Long.parseLong(fields[4]),
        fields[5].isEmpty() ? List.of() : List.of(fields[5].split(",", -1)));
  }
}
