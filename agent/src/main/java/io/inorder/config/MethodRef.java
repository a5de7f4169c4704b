package io.inorder.config;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A method as the configuration names it: {@code type#name}, which stands for every overload, or
 * {@code type#name(parameter types)}. The type is a binary name ({@code Outer$Inner}). Parameter
 * types may leave out their package; type arguments are dropped and {@code ...} becomes {@code []}.
 */
public record MethodRef(String type, String name, Optional<List<String>> parameterTypes) {
  private static final String SYNTAX_HINT =
      "write type#name or type#name(parameter types), such as com.acme.OrderDao#insertAll(java.util.List)";

  /** Throws {@link IllegalArgumentException}, with the remedy, for any other text. */
  public static MethodRef parse(String text) {
    int openIndex = text.indexOf('(');
    MemberRef member;
    try {
      member = MemberRef.parse(openIndex < 0 ? text : text.substring(0, openIndex));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(SYNTAX_HINT, e);
    }
    if (openIndex < 0) {
      return new MethodRef(member.type(), member.name(), Optional.empty());
    }
    if (!text.endsWith(")")) {
      throw new IllegalArgumentException(SYNTAX_HINT);
    }
    List<String> types = new ArrayList<>();
    for (String parameter :
        ValueParsers.splitList(text.substring(openIndex + 1, text.length() - 1))) {
      String erased = stripTypeArguments(parameter).replace("...", "[]").strip();
      if (!MemberRef.isTypeName(erased.replace("[]", ""))) {
        throw new IllegalArgumentException(SYNTAX_HINT);
      }
      types.add(erased);
    }
    return new MethodRef(member.type(), member.name(), Optional.of(List.copyOf(types)));
  }

  /**
   * Whether name and parameters fit. The type is left to the caller: any subtype may declare it.
   */
  public boolean matches(Method method) {
    List<String> types = new ArrayList<>();
    for (Class<?> parameter : method.getParameterTypes()) {
      types.add(parameter.getTypeName());
    }
    return matches(method.getName(), types);
  }

  /** The same, for erased parameter types spelled as {@link Class#getTypeName} does. */
  public boolean matches(String methodName, List<String> actualTypes) {
    if (!name.equals(methodName)) {
      return false;
    }
    if (parameterTypes.isEmpty()) {
      return true;
    }
    List<String> expectedTypes = parameterTypes.get();
    if (expectedTypes.size() != actualTypes.size()) {
      return false;
    }
    for (int i = 0; i < expectedTypes.size(); i++) {
      if (!toDottedSuffix(actualTypes.get(i)).endsWith(toDottedSuffix(expectedTypes.get(i)))) {
        return false;
      }
    }
    return true;
  }

  /** Whether some method would match both. */
  boolean overlaps(MethodRef other) {
    return type.equals(other.type)
        && (matches(other.name, other.parameterTypes.orElse(List.of()))
            || other.matches(name, parameterTypes.orElse(List.of())));
  }

  private static String stripTypeArguments(String type) {
    int openIndex = type.indexOf('<');
    int closeIndex = type.lastIndexOf('>');
    return openIndex >= 0 && closeIndex > openIndex
        ? type.substring(0, openIndex) + type.substring(closeIndex + 1)
        : type;
  }

  private static String toDottedSuffix(String typeName) {
    return "." + typeName.replace('$', '.');
  }

  @Override
  public String toString() {
    return type + "#" + name + parameterTypes.map(t -> "(" + String.join(", ", t) + ")").orElse("");
  }
}
