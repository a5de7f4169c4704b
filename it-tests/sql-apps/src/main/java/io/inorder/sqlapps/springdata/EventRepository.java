package io.inorder.sqlapps.springdata;

import org.springframework.data.jpa.repository.JpaRepository;

/** The repository of {@link EventEntity}. */
public interface EventRepository extends JpaRepository<EventEntity, Long> {}
