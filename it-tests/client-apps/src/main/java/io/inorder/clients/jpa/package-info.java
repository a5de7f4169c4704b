/** A Spring Boot application that writes through Spring Data JPA and Hibernate. */
@NullMarked
package io.inorder.clients.jpa;

import org.jspecify.annotations.NullMarked;
