package io.inorder.clients.jpa;

import io.inorder.clients.Event;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import org.jspecify.annotations.Nullable;

/** An event whose generated key {@code arrival} records insertion order. */
@MappedSuperclass
public abstract class EventEntity {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  @Nullable Long arrival;

  private long eventId;
  private long createdAt;

  EventEntity() {}

  EventEntity(Event event) {
    eventId = event.id();
    createdAt = event.createdAt();
  }

  Event toEvent() {
    return new Event(eventId, createdAt);
  }
}
