package io.inorder.clients;

import java.util.List;

/** Three workers write to one table, each through its own DAO instance and connection pool. */
public final class DaoInstancesApp {
  private DaoInstancesApp() {}

  static void main() {
    BatchQueue.<Event>runWorkload(
        event -> event,
        List.of(new EventDao()::insertAll, new EventDao()::insertAll, new EventDao()::insertAll));
    Workload.printRows("events", new EventDao().findAll());
  }
}
