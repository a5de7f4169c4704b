package io.inorder.it.jdbc.differential;

import java.sql.SQLException;

/** Deterministic JDBC code, in rounds. All clients start a round together. */
interface Program {
  String DEFERRED_PROPERTY = "differential.deferred";

  /**
   * Whether the program must insert no row that is rejected, since it would become a dead letter.
   */
  boolean IS_DEFERRED = Boolean.getBoolean(DEFERRED_PROPERTY);

  int getClientCount();

  int getRoundCount();

  /** Runs on the client's thread, and leaves no transaction open. */
  void runRound(Client client, int round) throws SQLException;
}
