package io.inorder.it.compatibility;

import io.inorder.it.support.ScriptedApp;
import java.io.IOException;
import java.util.logging.LogManager;

/** Selects its LogManager in {@code main}, which works only if JUL is not yet initialized. */
public final class OwnLogManagerApp {
  /** Gives the agent's threads time to initialize JUL first, which would fail the test. */
  private static final long STARTUP_DELAY_MILLIS = 500;

  public static final class Manager extends LogManager {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Thread.sleep(STARTUP_DELAY_MILLIS);
    System.setProperty("java.util.logging.manager", Manager.class.getName());
    System.out.println("MANAGER " + LogManager.getLogManager().getClass().getName());
    ScriptedApp.main(args);
  }
}
