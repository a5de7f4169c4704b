/** The default delivery: a call waits for its turn, and returns after its real write. */
@NullMarked
package io.inorder.delivery.synchronous;

import org.jspecify.annotations.NullMarked;
