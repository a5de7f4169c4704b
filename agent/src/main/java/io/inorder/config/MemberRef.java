package io.inorder.config;

/** A field or a method without parameters, written {@code type#name}. The type is a binary name. */
public record MemberRef(String type, String name) {
  private static final String IDENTIFIER =
      "\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*";

  /** Throws {@link IllegalArgumentException}, with the remedy, for any other text. */
  public static MemberRef parse(String text) {
    String[] parts = text.split("#", -1);
    if (parts.length != 2
        || !isTypeName(parts[0].strip())
        || !parts[1].strip().matches(IDENTIFIER)) {
      throw new IllegalArgumentException("write type#NAME, such as com.acme.Tenants#CURRENT");
    }
    return new MemberRef(parts[0].strip(), parts[1].strip());
  }

  static boolean isTypeName(String text) {
    for (String part : text.split("\\.", -1)) {
      if (!part.matches(IDENTIFIER)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return type + "#" + name;
  }
}
