package io.inorder.clients.jpa;

import org.springframework.data.jpa.repository.JpaRepository;

/** The repository of {@link Payment}. */
public interface PaymentRepository extends JpaRepository<Payment, Long> {}
