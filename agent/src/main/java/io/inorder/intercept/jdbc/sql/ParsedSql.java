package io.inorder.intercept.jdbc.sql;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is known about one SQL text. */
public record ParsedSql(String text, Set<SqlEffect> effects, @Nullable Insert insert) {
  public static ParsedSql parse(String text) {
    Set<SqlEffect> effects = SqlEffect.findEffects(text);
    return new ParsedSql(
        text,
        effects,
        effects.contains(SqlEffect.GENERATES_KEY) ? InsertParser.parseInsert(text) : null);
  }

  public boolean hasEffect(SqlEffect effect) {
    return effects.contains(effect);
  }
}
