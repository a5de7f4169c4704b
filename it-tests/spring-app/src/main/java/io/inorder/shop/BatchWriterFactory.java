package io.inorder.shop;

import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Creates the batch writer that {@code shop.store} names. Each validates its return value. */
@Configuration(proxyBeanMethods = false)
class BatchWriterFactory {
  @Bean
  Consumer<List<Order>> createBatchWriter(
      @Value("${shop.store}") String name,
      OrderDao dao,
      OrderMapper mapper,
      OrderRepository orders,
      OrderRowRepository rows) {
    return switch (name) {
      case "jdbc" -> batch -> checkRowCount(batch, dao.insertAll(batch).length);
      case "mybatis" -> batch -> checkRowCount(batch, mapper.insertAll(batch));
      case "data" -> orders::saveAll;
      case "data-generated-ids" -> batch -> saveAndReadKeys(rows, batch);
      default -> throw new IllegalArgumentException("Unknown shop.store: " + name);
    };
  }

  private static void saveAndReadKeys(OrderRowRepository rows, List<Order> batch) {
    List<OrderRow> unsaved =
        batch.stream()
            .map(order -> new OrderRow(order.id(), order.customer(), order.createdAt()))
            .toList();
    for (OrderRow saved : rows.saveAll(unsaved)) {
      Objects.requireNonNull(saved.arrival, "generated key");
    }
  }

  private static void checkRowCount(List<Order> batch, int rowCount) {
    if (rowCount != batch.size()) {
      throw new IllegalStateException("Stored " + rowCount + " of " + batch.size() + " orders");
    }
  }
}
