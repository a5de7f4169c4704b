package io.inorder.sqlapps.hibernate;

import io.inorder.sqlapps.load.Event;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An entity with an assigned id. */
@Entity
public class EventEntity {

  @Id long eventId;
  @Nullable Instant createdAt;

  protected EventEntity() {}

  EventEntity(Event event) {
    eventId = event.eventId();
    createdAt = event.createdAt();
  }
}
