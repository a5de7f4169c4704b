package io.inorder.intercept.jdbc.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParsedSqlTest {
  private static Insert parseInsert(String sql) {
    return ParsedSql.parse(sql).insert();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "insert into t (a, b) values (?, ?)",
        "INSERT INTO t VALUES(?,?),(?,?);",
        "/* insert for Order */ insert into s.\"T t\" (`a`, b) -- why?\n value (?, default)",
        "insert into t values (-1.5, 'it''s ?', null, true, now(), current_timestamp(6))",
        "insert into t values (?::jsonb, cast(? as timestamp(6) with time zone), ?::int[])",
        "insert into t values (timestamp '2024-01-02 03:04:05', timestamp with time zone '2024-01-02')"
      })
  void acceptsPlainInserts(String sql) {
    assertThat(parseInsert(sql).isPlain()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "insert into t (a) values (?) returning id",
        "insert into t (a) values (?) on conflict do nothing",
        "insert into t (a) values (?) on duplicate key update a = ?",
        "insert ignore into t (a) values (?)",
        "replace into t (a) values (?)",
        "merge into t key (a) values (?)",
        "insert into t (a) select a from u",
        "insert into t (a) values ((select 1))",
        "insert into t (a) values (? + 1)",
        "insert into t (a) values (lower(?))",
        "insert into t (a) values (current_user)",
        "insert into t (a) values (@tenant)",
        "insert into t (a) values (\"text\")",
        "insert into t (a) values ('a' 'b')",
        "insert into t (a) values (1e3)",
        "insert into t (a) values (x'00')",
        "insert into t (a) values ('\\')",
        "insert into t (a) values ($$a$$)",
        "insert into t (a) values (?1)",
        "insert into t (a) values (?::text::jsonb)",
        "insert into t (a) values (1 /*! + 1 */)",
        "insert into t (a) values (1--1\n)",
        "insert into t (a) overriding system value values (?)",
        "insert into t (a) values (?); delete from t",
        "insert into t (a) values (?"
      })
  void recognizesOtherInsertsWithoutAcceptingThem(String sql) {
    assertThat(parseInsert(sql).table().sql()).isEqualTo("t");
    assertThat(parseInsert(sql).isPlain()).isFalse();
  }

  @Test
  void numbersTheParametersWithinEachRow() {
    Insert insert =
        parseInsert("insert into t values (f(?, ?), 7, ?), (f(?, ?), 7, ?), (1, ?, '?')");

    assertThat(insert.countParameters()).isEqualTo(7);
    assertThat(insert.rows().get(1)).isSameAs(insert.rows().get(0));
    assertThat(insert.rows().get(1).expressions())
        .map(Expression::parameterIndex)
        .containsExactly(0, -1, 2);
    assertThat(insert.rows().get(2).expressions())
        .map(Expression::literal)
        .containsExactly(BigDecimal.ONE, null, "?");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          select count(*) from t where a in (1) and b = 'set_config(' | []
          update t set a = coalesce(?, 0) | []
          insert into t(a) values (1) | [GENERATES_KEY]
          select set_config('a', 'b', false) | [CHANGES_SESSION]
          select 1; set role x | [CHANGES_SESSION]
          use other | [CHANGES_SESSION, SELECTS_SCHEMA]
          select lastval() | [READS_LAST_KEY]
          select @@identity | [READS_LAST_KEY]
          insert into u values (LAST_INSERT_ID()) | [GENERATES_KEY, READS_LAST_KEY]
          select currval('s') | [READS_SEQUENCE]
          {? = call p(?)} | [CALLS_PROCEDURE, CHANGES_SESSION]
          create temporary table t as select 1 | [CHANGES_SCHEMA, HIDES_SESSION_STATE]
          commit | [COMMITS]
          rollback | [ROLLS_BACK]
          rollback to savepoint s | [CHANGES_SESSION]
          """)
  void findsEffects(String sql, String effects) {
    assertThat(ParsedSql.parse(sql).effects()).hasToString(effects);
  }

  @Test
  void parsesAnyTextWithoutThrowing() {
    String[] tokens =
        "( ) , ? ' \" ` :: : cast as values date 1 1.2.3 - -- /* */ / * [ ] . ; a \\ \n"
            .split(" ", -1);
    Random random = new Random(1);
    for (int i = 0; i < 20_000; i++) {
      StringBuilder sql = new StringBuilder(i % 2 == 0 ? "insert into " : "insert into t values (");
      for (int count = random.nextInt(10); count > 0; count--) {
        sql.append(tokens[random.nextInt(tokens.length)]).append(random.nextBoolean() ? " " : "");
      }
      assertThat(ParsedSql.parse(sql.toString()).hasEffect(SqlEffect.GENERATES_KEY))
          .as("%s", sql)
          .isTrue();
    }
  }
}
