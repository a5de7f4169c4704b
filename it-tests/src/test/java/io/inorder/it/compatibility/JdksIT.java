package io.inorder.it.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.Ports;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScriptedApp;
import io.inorder.it.support.WriterCall;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ordering and recovery on the build's JDK, and the error on an unsupported one. */
class JdksIT {
  @TempDir Path directory;

  @Tag("jdks")
  @Test
  void anOlderJvmLogsOneErrorAndRunsTheApplication() throws IOException {
    String home = System.getenv("OLD_JDK_HOME");
    assertThat(home).as("environment variable OLD_JDK_HOME, the home of a JDK 8 to 24").isNotNull();
    Javac.compile(
        directory.resolve("Hello.java"),
        "class Hello { public static void main(String[] args) { System.out.println(\"hello\"); } }",
        "--release",
        "8");

    RunningJvm app =
        JvmBuilder.main(directory, "Hello")
            .classPath(directory)
            .jdk(Path.of(home))
            .agent(OrderingSmokeCheck.CONFIG)
            .run();

    assertThat(app.awaitSuccess().getStdout()).isEqualTo("hello");
    assertThat(app.getStderr())
        .hasLineCount(1)
        .contains("ERROR", "needs Java 25", "without ordering");
    RunningJvm command = JvmBuilder.cli(directory, "--help").jdk(Path.of(home)).run();
    assertThat(command.awaitExit()).isEqualTo(2);
    assertThat(command.getStderr()).hasLineCount(1).contains("needs Java 25");
  }

  @Test
  void ordersAndRecoversWithoutWarningsUnderFullVerification() {
    String config =
        OrderingSmokeCheck.CONFIG
            + ScriptedApp.ENQUEUE
            + "pipeline.events.late-batch = 1\nmetrics.port = "
            + Ports.findFreePort();
    // Verification of the JDK's own classes is off by default, and the agent changes some.
    JvmBuilder jvm =
        JvmBuilder.main(directory, ScriptedApp.class).options("-Xverify:all").agent(config);

    try (RunningJvm crashed = jvm.start()) {
      crashed.send(OrderingSmokeCheck.CALLS).send("close", "enqueue [x@2]", "[x@2]", "await x");
      crashed.awaitLine("Metrics are at");
      crashed.send("[g@7, e@5]", "halt");

      OrderingSmokeCheck.assertOrdered(crashed);
      OrderingSmokeCheck.assertNoWarnings(crashed);
      assertThat(WriterCall.awaitWrite(crashed, "a").isDeferred()).isTrue();
      assertThat(WriterCall.getLateChannelNames(crashed)).containsExactly("x");
    }

    try (RunningJvm restarted = jvm.start()) {
      restarted.send("[h@8]", "await h", "[j@10, i@9]").awaitLine("DONE [j");
      restarted.terminate().awaitExit();

      // The batch that was being written at the crash may be repeated.
      assertThat(WriterCall.getMainChannelNames(restarted))
          .as(restarted.getOutput())
          .endsWith("e", "g", "h", "i", "j");
      assertThat(restarted.getStderr().lines()).allMatch(line -> line.contains(" inorder - "));
    }
  }
}
