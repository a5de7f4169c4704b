package io.inorder.clients.jpa;

import org.springframework.data.jpa.repository.JpaRepository;

/** The repository of {@link AuditEntry}. */
public interface AuditEntryRepository extends JpaRepository<AuditEntry, Long> {}
