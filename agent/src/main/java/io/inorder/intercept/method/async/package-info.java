/** Finds the end of a write that continues after its method returns. */
@NullMarked
package io.inorder.intercept.method.async;

import org.jspecify.annotations.NullMarked;
