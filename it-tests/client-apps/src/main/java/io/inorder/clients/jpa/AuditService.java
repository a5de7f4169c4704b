package io.inorder.clients.jpa;

import java.util.List;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Saves each batch on another thread, in its own transaction. */
@Service
public class AuditService {
  private final AuditEntryRepository repository;

  AuditService(AuditEntryRepository repository) {
    this.repository = repository;
  }

  @Async
  @Transactional
  public void saveEntries(List<AuditEntry> entries) {
    repository.saveAll(entries);
  }
}
