/**
 * A service that stores device readings: producers fill a queue, workers take batches from it and
 * insert them. Workers run concurrently, so rows are inserted out of timestamp order.
 */
@NullMarked
package io.inorder.sample;

import org.jspecify.annotations.NullMarked;
