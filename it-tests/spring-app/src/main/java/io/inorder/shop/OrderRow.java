package io.inorder.shop;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;
import org.springframework.data.relational.core.mapping.Table;

/** An order as an entity whose key the database generates when it is saved. */
@Table("ORDERS")
public class OrderRow {
  @Id @Nullable Long arrival;
  final long id;
  final String customer;
  final Instant createdAt;

  OrderRow(long id, String customer, Instant createdAt) {
    this.id = id;
    this.customer = customer;
    this.createdAt = createdAt;
  }
}
