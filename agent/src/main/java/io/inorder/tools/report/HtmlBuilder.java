package io.inorder.tools.report;

import java.util.Locale;

/** Builds HTML and SVG. Templates are constants; every value put into one is escaped. */
final class HtmlBuilder {
  private final StringBuilder html = new StringBuilder();

  /**
   * Appends {@code template} with each {@code %s} substituted. Every value except an {@code
   * HtmlBuilder} is escaped.
   */
  HtmlBuilder add(String template, Object... values) {
    Object[] escapedValues = new Object[values.length];
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof HtmlBuilder markup) {
        escapedValues[i] = markup.html;
      } else if (values[i] instanceof Double coordinate) {
        escapedValues[i] = (double) Math.round(coordinate * 10) / 10;
      } else {
        escapedValues[i] = escape(values[i].toString());
      }
    }
    html.append(String.format(Locale.ROOT, template, escapedValues));
    return this;
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replace("'", "&#39;")
        .replaceAll("[\\p{Cs}\\p{Cc}&&[^\\n]]", "\uFFFD");
  }

  @Override
  public String toString() {
    return html.toString();
  }
}
