/** A shop that queues its orders and has workers store them in batches. */
@NullMarked
package io.inorder.shop;

import org.jspecify.annotations.NullMarked;
