package io.inorder.intercept.jdbc;

import io.inorder.intercept.jdbc.dialect.Parameter;
import io.inorder.intercept.jdbc.dialect.Row;
import io.inorder.intercept.jdbc.sql.Insert;
import io.inorder.intercept.jdbc.sql.ParsedSql;
import io.inorder.intercept.jdbc.sql.RowTemplate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One execution of a statement, or one entry of a batch. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record BoundSql(ParsedSql sql, @Nullable Parameter[] parameters) {
  private static final Parameter[] NO_PARAMETERS = {};

  BoundSql(ParsedSql sql) {
    this(sql, NO_PARAMETERS);
  }

  /** Returns the SQL of {@code entries}, without consecutive repetitions. */
  @SuppressWarnings("ReferenceEquality") // A prepared statement's entries share one object.
  static List<ParsedSql> listTexts(List<BoundSql> entries) {
    List<ParsedSql> texts = new ArrayList<>(1);
    for (BoundSql entry : entries) {
      if (texts.isEmpty() || entry.sql != texts.getLast()) {
        texts.add(entry.sql);
      }
    }
    return texts;
  }

  /** Adds the rows that this inserts to {@code rows}. */
  void addRows(Insert insert, List<Row> rows) {
    int offset = 0;
    for (RowTemplate template : insert.rows()) {
      int count = template.parameterCount();
      if (count == parameters.length) {
        rows.add(new Row(template, parameters));
      } else {
        // A plain statement has no values for its question marks.
        int start = Math.min(offset, parameters.length);
        rows.add(new Row(template, Arrays.copyOfRange(parameters, start, start + count)));
      }
      offset += count;
    }
  }
}
