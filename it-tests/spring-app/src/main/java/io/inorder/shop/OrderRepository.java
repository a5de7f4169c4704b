package io.inorder.shop;

import org.springframework.data.repository.CrudRepository;

/** Saves orders through Spring Data. */
public interface OrderRepository extends CrudRepository<Order, Long> {}
