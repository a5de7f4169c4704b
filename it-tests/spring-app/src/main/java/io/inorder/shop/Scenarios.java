package io.inorder.shop;

import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.boot.CommandLineRunner;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs the scenario that {@code shop.scenario} names. */
@Component
class Scenarios implements CommandLineRunner {
  private static final int ROUND_COUNT = 5;

  private final Environment settings;
  private final OrderQueue queue;
  private final Consumer<List<Order>> batchWriter;
  private final TransactionTemplate transaction;
  private final Instant startTime = Instant.now();
  private volatile boolean closing;
  private int pairCount;

  Scenarios(
      Environment settings,
      OrderQueue queue,
      Consumer<List<Order>> batchWriter,
      TransactionTemplate transaction) {
    this.settings = settings;
    this.queue = queue;
    this.batchWriter = batchWriter;
    this.transaction = transaction;
  }

  @Override
  public void run(String... arguments) throws InterruptedException {
    System.out.println("started");
    String name = settings.getRequiredProperty("shop.scenario");
    switch (name) {
      case "load" -> submitOrders();
      case "rollback" -> writeWithRollbacks();
      case "tenants" -> writeForTenants();
      case "nothing" -> {}
      default -> throw new IllegalArgumentException("Unknown shop.scenario: " + name);
    }
  }

  @EventListener(ContextClosedEvent.class)
  void stopSubmittingOrders() {
    closing = true;
  }

  private void submitOrders() throws InterruptedException {
    long orderCount = settings.getRequiredProperty("shop.orders", Long.class);
    long perSecond = settings.getRequiredProperty("shop.orders-per-second", Long.class);
    for (long id = 1; id <= orderCount && !closing; id++) {
      queue.submit(Order.create(id, "customer-" + id % 100));
      if (id % 10 == 0) {
        Thread.sleep(10_000 / perSecond);
      }
      if (id % 1_000 == 0) {
        System.out.println("submitted " + id);
      }
    }
  }

  /**
   * Writes outside a transaction, in a transaction that commits, and in one that is rolled back.
   */
  private void writeWithRollbacks() {
    for (int round = 0; round < ROUND_COUNT; round++) {
      storePair("no-transaction");
      transaction.executeWithoutResult(_ -> storePair("committed"));
      transaction.executeWithoutResult(status -> {
        storePair("rolled-back");
        status.setRollbackOnly();
      });
    }
  }

  /** Writes without a tenant first, so that the probe sees no tenant. */
  private void writeForTenants() {
    for (int round = 0; round < ROUND_COUNT; round++) {
      storePair("public");
      TenantRouting.TENANT.set("north");
      storePair("north");
      TenantRouting.TENANT.remove();
    }
  }

  /** Stores the next two orders, the newer one first. */
  private void storePair(String customer) {
    long newerId = 2L * ++pairCount;
    batchWriter.accept(
        List.of(
            new Order(newerId, customer, startTime.plusMillis(newerId)),
            new Order(newerId - 1, customer, startTime.plusMillis(newerId - 1))));
  }
}
