package io.inorder.intercept.jdbc;

import io.inorder.delivery.WriteCall;
import io.inorder.delivery.WriteTurn;
import io.inorder.intercept.jdbc.dialect.Row;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One call of a writer method, as its JDBC inserts see it. Either the call keeps a turn of its own,
 * which then lasts until its transaction ends, or its turn <em>moves</em> to the commit of its
 * captured rows. Used by the calling thread only, until it is detached.
 */
final class WriterScope implements WriteTurn {
  private final JdbcWriterDelivery owner;
  private final WriteCall call;
  private final ThreadState thread = ThreadState.getCurrent();
  private final @Nullable WriterScope outer = thread.writer;

  /** Whether the call has been counted as input, and its records have arrived. */
  private final boolean isCounted;

  private @Nullable WriteTurn turn;
  private @Nullable RecordMatcher matcher;
  private boolean mayMove;
  private boolean hasMoved;

  /** The connection of the last insert that the call's own turn covers. */
  private @Nullable ConnectionState connection;

  /** {@code turn} is null if the call is expected to take its turn at its first insert. */
  WriterScope(JdbcWriterDelivery owner, WriteCall call, @Nullable WriteTurn turn, boolean mayMove) {
    this.owner = owner;
    this.call = call;
    this.turn = turn;
    this.mayMove = mayMove;
    this.isCounted = turn != null;
    thread.writer = this;
  }

  /** Returns null unless a column of {@code rows} holds the timestamps of the call's records. */
  Route.@Nullable Match matchRows(List<Row> rows, boolean autoCommit) {
    // A batch that is committed row by row would wait once for each row.
    if (!mayMove || (autoCommit && !hasMoved && rows.size() < call.getTimestamps().length)) {
      return null;
    }
    if (turn != null && !owner.mayMoveTurn()) {
      return null;
    }
    if (matcher == null) {
      matcher = new RecordMatcher(call, owner.getTimestampConverter());
    }
    RowKeys keys = matcher.matchRows(rows);
    return keys == null ? null : new Route.Match(owner.createRoute(call, !isCounted), keys);
  }

  /** Returns whether the rows that were last matched take a turn of their own. */
  boolean acceptMatch(boolean isCaptured) {
    if (isCaptured && !hasMoved) {
      turn = turn == null ? null : owner.tryMoveTurn(call, turn);
      hasMoved = turn == null;
    }
    if (hasMoved && matcher != null) {
      matcher.consumeMatch();
    }
    return hasMoved;
  }

  /** Must precede an insert that takes no turn of this writer's. */
  void onUnmatchedInsert(ConnectionState insertConnection) {
    if (!hasMoved) {
      mayMove = false;
      connection = insertConnection;
      if (turn == null) {
        turn = owner.getDelivery().acquire(call, null);
      }
      insertConnection.transaction.detectSharing();
    }
  }

  @Override
  public void release(boolean written) {
    owner.recordCallEnd(hasMoved || connection != null || !written);
    if (turn == null) {
      return;
    }
    if (connection != null && isInTransaction(connection)) {
      connection.transaction.holdTurn(owner, turn, written);
    } else {
      turn.release(written);
    }
  }

  private static boolean isInTransaction(ConnectionState connection) {
    try {
      return connection.hasOpenTransaction();
    } catch (SQLException _) {
      return false;
    }
  }

  @Override
  public void detach(@Nullable Future<?> completion) {
    connection = null;
    if (turn != null) {
      turn.detach(completion);
    }
  }

  @Override
  public void withdraw() {
    if (turn != null) {
      turn.withdraw();
    }
  }

  @Override
  public void onCallExit() {
    thread.writer = outer;
    if (turn == null && !isCounted) {
      owner.recordUnwritten(
          matcher == null ? RecordMatcher.getKeys(call) : matcher.getUnmatchedKeys());
    }
  }
}
