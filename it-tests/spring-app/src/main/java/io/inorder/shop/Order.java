package io.inorder.shop;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.springframework.data.annotation.Id;
import org.springframework.data.domain.Persistable;
import org.springframework.data.relational.core.mapping.Table;

/** An insert-only order whose id the application assigns. */
@Table("ORDERS")
public record Order(@Id long id, String customer, Instant createdAt) implements Persistable<Long> {

  static Order create(long id, String customer) {
    return new Order(id, customer, Instant.now().truncatedTo(ChronoUnit.MICROS));
  }

  @Override
  public Long getId() {
    return id;
  }

  @Override
  public boolean isNew() {
    return true;
  }
}
