package io.inorder.shop;

import org.springframework.data.repository.CrudRepository;

/** Saves orders through Spring Data, and fills in their generated keys. */
public interface OrderRowRepository extends CrudRepository<OrderRow, Long> {}
