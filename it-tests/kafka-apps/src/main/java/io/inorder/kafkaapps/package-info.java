/** A local broker, the Kafka demo, and a Spring Kafka application. */
@NullMarked
package io.inorder.kafkaapps;

import org.jspecify.annotations.NullMarked;
