package io.inorder.it.jdbc;

import io.inorder.it.support.Database;
import io.inorder.it.support.JvmBuilder;
import io.inorder.it.support.ScriptedAppDriver;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Gives the tests of a class one database, and a JVM with and a JVM without the agent. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class DatabaseJvms {
  final Database database;
  private final String config;
  String url;
  ScriptedAppDriver withAgent;
  ScriptedAppDriver withoutAgent;

  DatabaseJvms(Database database, String config) {
    this.database = database;
    this.config = config;
  }

  @BeforeAll
  void startJvms(@TempDir Path directory) {
    url = database.createDatabase();
    withAgent = new ScriptedAppDriver(createJvm(directory).agent(config));
    withoutAgent = new ScriptedAppDriver(createJvm(directory));
  }

  private JvmBuilder createJvm(Path directory) {
    return ScriptedAppDriver.createScenarioJvm(directory)
        .librariesOf(database.getDriverClass())
        .heap("128m")
        .property("user.timezone", "America/St_Johns");
  }

  @AfterAll
  void stopJvms() {
    withAgent.close();
    withoutAgent.close();
  }
}
