package io.inorder.it.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.ScriptedAppDriver;
import io.inorder.it.support.WriterCall;

/** A short script for {@link ScriptedApp}, whose output shows whether the agent orders it. */
final class OrderingSmokeCheck {
  /** Only a drain, such as the one at exit, writes the last two calls. */
  static final String CONFIG = ScriptedApp.createConfig(ScriptedAppDriver.LONG_WINDOW);

  static final String[] CALLS = {"[w@0]", "await w", "[d@4, b@2]", "[c@3, a@1]"};

  private OrderingSmokeCheck() {}

  static void assertOrdered(RunningJvm app) {
    assertThat(WriterCall.getMainChannelNames(app.awaitSuccess()))
        .as(app.getOutput())
        .containsExactly("w", "a", "b", "c", "d");
  }

  static void assertOriginalOrder(RunningJvm app) {
    assertThat(WriterCall.getMainChannelNames(app.awaitSuccess()))
        .as(app.getOutput())
        .containsExactly("w", "d", "b", "c", "a");
  }

  /** Asserts that the JVM, the libraries and the agent print no warning and nothing on stdout. */
  static void assertNoWarnings(RunningJvm app) {
    assertThat(app.getStderr().lines())
        .isNotEmpty()
        .allMatch(line -> line.contains(" INFO inorder - "));
    assertThat(app.getStdout().lines())
        .allMatch(line -> line.matches("(CALL|WRITE|DONE|ENQUEUED) .*|CLOSED"));
  }
}
