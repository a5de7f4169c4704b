/**
 * Connects pipelines to the application's Kafka clients. Only {@code client}, which is loaded once
 * for each copy of the client library, may reference Kafka's types.
 */
@NullMarked
package io.inorder.source.kafka;

import org.jspecify.annotations.NullMarked;
