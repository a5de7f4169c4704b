/** Measures disorder, and publishes metrics to the status file, history, JMX and Prometheus. */
@NullMarked
package io.inorder.metrics;

import org.jspecify.annotations.NullMarked;
