package io.inorder.shop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.springframework.stereotype.Component;

/** The bounded queue in front of the workers. {@link #submit} blocks while it is full. */
@Component
public class OrderQueue {
  private static final int BATCH_SIZE = 50;

  private final BlockingQueue<Order> orders = new LinkedBlockingQueue<>(1_000);

  public void submit(Order order) throws InterruptedException {
    orders.put(order);
  }

  /** Returns up to {@code BATCH_SIZE} consecutive orders, or none after a timeout of 20 ms. */
  synchronized List<Order> pollBatch() throws InterruptedException {
    List<Order> batch = new ArrayList<>();
    Order first = orders.poll(20, MILLISECONDS);
    if (first != null) {
      batch.add(first);
      orders.drainTo(batch, BATCH_SIZE - 1);
    }
    return batch;
  }

  boolean isEmpty() {
    return orders.isEmpty();
  }
}
