/**
 * The state machine of deferred delivery: which records are buffered, and which are written next.
 * It has no threads, locks, I/O or clock.
 */
@NullMarked
package io.inorder.delivery.deferred.buffer;

import org.jspecify.annotations.NullMarked;
