package io.inorder.boot;

import io.inorder.jvm.ModuleAccess;
import java.lang.module.ModuleFinder;
import java.util.List;
import java.util.Properties;

/** The JDK functions that the agent needs and that have no public API. */
final class JdkInternals {
  /** The agent and its libraries use these, whether or not the application requires them. */
  private static final List<String> MODULES =
      List.of("java.management", "java.sql", "jdk.httpserver", "jdk.unsupported");

  private JdkInternals() {}

  /** Loads those of {@link #MODULES} that are in the runtime image but not in the boot layer. */
  static void loadModules() throws ReflectiveOperationException {
    for (String module : MODULES) {
      if (ModuleLayer.boot().findModule(module).isEmpty()
          && ModuleFinder.ofSystem().find(module).isPresent()) {
        loadAndOpenClass("jdk.internal.module.Modules")
            .getMethod("loadModule", String.class)
            .invoke(null, module);
      }
    }
  }

  /** Returns the properties that an attaching tool can read. They are not system properties. */
  static Properties getAgentProperties() throws ReflectiveOperationException {
    return (Properties)
        loadAndOpenClass("jdk.internal.vm.VMSupport").getMethod("getAgentProperties").invoke(null);
  }

  private static Class<?> loadAndOpenClass(String className) throws ClassNotFoundException {
    Class<?> type = Class.forName(className);
    ModuleAccess.openPackage(type);
    return type;
  }
}
