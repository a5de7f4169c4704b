package io.inorder.it.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ProjectPaths;
import io.inorder.it.support.RunningJvm;
import io.inorder.it.support.ScriptedApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Simulates class files of a Java version that is newer than the agent supports. */
class NewerClassFilesIT {
  @TempDir Path directory;

  /**
   * If {@link ThreadLocal} cannot be instrumented, the probe cannot run, so no call is deferred.
   */
  @ParameterizedTest
  @ValueSource(classes = {ScriptedApp.Store.class, ThreadLocal.class})
  void leavesTheApplicationUnchangedAndLogsOneError(Class<?> tooNew) throws IOException {
    String shift =
        "-javaagent:" + createVersionShiftJar() + "=" + tooNew.getName().replace('.', '/');

    RunningJvm app =
        JvmBuilder.main(directory, ScriptedApp.class)
            .config(OrderingSmokeCheck.CONFIG)
            .options(shift + ",100", "-javaagent:" + ProjectPaths.getAgentJar(), shift + ",-100")
            .args(OrderingSmokeCheck.CALLS)
            .run();

    OrderingSmokeCheck.assertOriginalOrder(app);
    assertThat(app.findLines("ERROR", tooNew.getName(), "class file version", "not ordering"))
        .as(app.getOutput())
        .hasSize(1);
  }

  /** The jar has only a manifest, since the agent class is on the application's class path. */
  private Path createVersionShiftJar() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", VersionShiftAgent.class.getName());
    manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
    Path jar = directory.resolve("shift.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return jar;
  }
}
