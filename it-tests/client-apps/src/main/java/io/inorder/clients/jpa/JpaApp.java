package io.inorder.clients.jpa;

import static io.inorder.clients.Workload.THREAD_COUNT;
import static java.util.Collections.nCopies;

import io.inorder.clients.BatchQueue;
import io.inorder.clients.Event;
import io.inorder.clients.Workload;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.domain.Sort;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;

/** Runs four scenarios in one application context, and prints the table after each. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableAsync
public class JpaApp {
  private static final int ROLLBACK_ID_INTERVAL = 200;

  private volatile Executor asyncExecutor = Runnable::run;

  static void main(String[] arguments) {
    try (var context = SpringApplication.run(JpaApp.class, arguments)) {
      context.getBean(JpaApp.class).runScenarios(context);
    }
  }

  /** Delays the start of some tasks, as a busy executor would. */
  @Bean("taskExecutor")
  Executor createAsyncExecutor() {
    return task ->
        asyncExecutor.execute(() -> {
          Workload.simulateLookup();
          task.run();
        });
  }

  private void runScenarios(ApplicationContext context) {
    var payments = context.getBean(PaymentRepository.class);
    BatchQueue.runWorkload(
        Payment::new, nCopies(THREAD_COUNT, batch -> saveAndCheckKeys(payments, batch)));
    printAndDeleteRows("generated-keys", payments);

    saveInCallerTransactions(payments, context.getBean(TransactionTemplate.class));
    printAndDeleteRows("caller-transaction", payments);

    var auditService = context.getBean(AuditService.class);
    var auditEntries = context.getBean(AuditEntryRepository.class);
    saveAsynchronously(auditService, Executors.newFixedThreadPool(THREAD_COUNT));
    printAndDeleteRows("async-platform-threads", auditEntries);

    saveAsynchronously(auditService, Executors.newVirtualThreadPerTaskExecutor());
    printAndDeleteRows("async-virtual-threads", auditEntries);
  }

  private static void saveAndCheckKeys(PaymentRepository payments, List<Payment> batch) {
    Assert.state(payments.saveAll(batch).equals(batch), "saveAll returned other entities");
    batch.forEach(payment -> Assert.notNull(payment.arrival, "The generated key is null"));
  }

  private static void saveInCallerTransactions(
      PaymentRepository payments, TransactionTemplate transaction) {
    List<Event> rolledBack = new CopyOnWriteArrayList<>();
    BatchQueue.runWorkload(
        Payment::new,
        nCopies(
            THREAD_COUNT,
            batch ->
                transaction.executeWithoutResult(status -> {
                  saveAndCheckKeys(payments, batch);
                  List<Event> events = batch.stream().map(Payment::toEvent).toList();
                  if (events.stream().anyMatch(event -> event.id() % ROLLBACK_ID_INTERVAL == 0)) {
                    status.setRollbackOnly();
                    rolledBack.addAll(events);
                  }
                })));
    Workload.printRows("rolled-back", rolledBack);
  }

  private void saveAsynchronously(AuditService auditService, ExecutorService executor) {
    try (executor) {
      asyncExecutor = executor;
      Workload.produceBatches(
          Workload.BATCH_SIZE,
          batch -> auditService.saveEntries(batch.stream().map(AuditEntry::new).toList()));
    }
  }

  private static void printAndDeleteRows(
      String scenario, JpaRepository<? extends EventEntity, Long> repository) {
    Workload.printRows(
        scenario,
        repository.findAll(Sort.by("arrival")).stream().map(EventEntity::toEvent).toList());
    repository.deleteAllInBatch();
  }
}
