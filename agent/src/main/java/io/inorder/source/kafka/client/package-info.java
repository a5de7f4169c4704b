/**
 * Interceptors for Kafka's producer and consumer. This package is loaded once for each copy of the
 * client library, and must link against 3.9 as well as 4.x.
 */
@NullMarked
package io.inorder.source.kafka.client;

import org.jspecify.annotations.NullMarked;
