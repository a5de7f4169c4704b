package io.inorder.shop;

import static java.time.ZoneOffset.UTC;

import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Repository;
import org.springframework.transaction.annotation.Transactional;

/** Inserts a batch in one transaction, joining the caller's if there is one. */
@Repository
public class OrderDao {
  private final JdbcTemplate jdbc;

  OrderDao(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  @Transactional
  public int[] insertAll(List<Order> orders) {
    return jdbc.batchUpdate(
        "INSERT INTO orders (id, customer, created_at) VALUES (?, ?, ?)",
        orders.stream()
            .map(order ->
                new Object[] {order.id(), order.customer(), order.createdAt().atOffset(UTC)})
            .toList());
  }
}
