package io.inorder.clients.jpa;

import io.inorder.clients.Event;
import jakarta.persistence.Entity;

/** An entity that workers save from a queue. */
@Entity
public class Payment extends EventEntity {
  protected Payment() {}

  Payment(Event event) {
    super(event);
  }
}
