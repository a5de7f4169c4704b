package io.inorder.it.support;

import static java.util.Comparator.comparing;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Implements the {@code run} command of {@link ScriptedApp}. A scenario is a method with only
 * {@code String} parameters, of a class with a no-argument constructor. It passes by returning.
 * Arguments must not contain spaces.
 */
public final class ScenarioRunner {
  static final String PASSED = "SCENARIO PASSED";

  private ScenarioRunner() {}

  /**
   * Returns the command that runs a scenario. As an argument of the JVM, a failure gives exit code
   * 1.
   */
  public static String createCommand(Class<?> type, String method, String... arguments) {
    return ("run " + type.getName() + "#" + method + " " + String.join(" ", arguments)).strip();
  }

  /**
   * Returns the concrete subclasses of {@code supertype} that are nested in {@code outer}, sorted
   * by name.
   */
  public static <T> List<Class<? extends T>> findNestedClasses(Class<?> outer, Class<T> supertype) {
    return Stream.of(outer.getDeclaredClasses())
        .filter(
            type -> supertype.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers()))
        .sorted(comparing(Class::getName))
        .<Class<? extends T>>map(type -> type.asSubclass(supertype))
        .toList();
  }

  /** Runs {@code CLASS#METHOD ARG...}, prints the outcome, and returns true if it passed. */
  static boolean runScenario(String invocation) {
    String[] tokens = invocation.split("[# ]", -1);
    try {
      Constructor<?> constructor = Class.forName(tokens[0]).getDeclaredConstructor();
      Method method = findMethod(constructor.getDeclaringClass(), tokens[1]);
      constructor.setAccessible(true);
      method.setAccessible(true);
      method.invoke(
          constructor.newInstance(), Arrays.copyOfRange(tokens, 2, tokens.length, Object[].class));
      System.out.println(PASSED);
      return true;
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      // Standard output keeps the stack trace ahead of the DONE line.
      (e instanceof InvocationTargetException ? e.getCause() : e).printStackTrace(System.out);
      return false;
    }
  }

  private static Method findMethod(Class<?> type, String name) throws NoSuchMethodException {
    return Stream.<Class<?>>iterate(
            type, supertype -> supertype != Object.class, Class::getSuperclass)
        .flatMap(supertype -> Stream.of(supertype.getDeclaredMethods()))
        .filter(method -> method.getName().equals(name))
        .findFirst()
        .orElseThrow(() -> new NoSuchMethodException(type.getName() + "#" + name));
  }
}
