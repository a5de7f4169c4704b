package io.inorder.log;

import org.slf4j.ILoggerFactory;
import org.slf4j.Logger;
import org.slf4j.simple.SimpleLoggerFactory;
import org.slf4j.simple.SimpleServiceProvider;

/**
 * Binds the agent's private SLF4J to slf4j-simple, with {@link AgentLogger} as the logger class.
 */
public final class AgentLogProvider extends SimpleServiceProvider {
  private final ILoggerFactory loggerFactory;

  public AgentLogProvider() {
    // The factory reads simplelogger.properties through the context class loader.
    Thread thread = Thread.currentThread();
    ClassLoader previousLoader = thread.getContextClassLoader();
    thread.setContextClassLoader(AgentLogProvider.class.getClassLoader());
    try {
      loggerFactory =
          new SimpleLoggerFactory() {
            @Override
            protected Logger createLogger(String name) {
              return new AgentLogger(name);
            }
          };
    } finally {
      thread.setContextClassLoader(previousLoader);
    }
  }

  @Override
  public ILoggerFactory getLoggerFactory() {
    return loggerFactory;
  }
}
