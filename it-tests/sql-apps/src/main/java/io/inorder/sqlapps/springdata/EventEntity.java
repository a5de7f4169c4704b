package io.inorder.sqlapps.springdata;

import io.inorder.sqlapps.load.Event;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An entity with a generated id, for which Hibernate executes each insert at once. */
@Entity
public class EventEntity {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  @Nullable Long id;

  long eventId;
  @Nullable Instant createdAt;

  protected EventEntity() {}

  EventEntity(Event event) {
    eventId = event.eventId();
    createdAt = event.createdAt();
  }
}
