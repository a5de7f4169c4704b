package io.inorder.clients.jpa;

import io.inorder.clients.Event;
import jakarta.persistence.Entity;

/** An entity that {@link AuditService} saves asynchronously. */
@Entity
public class AuditEntry extends EventEntity {
  protected AuditEntry() {}

  AuditEntry(Event event) {
    super(event);
  }
}
