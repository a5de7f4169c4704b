/** Turns calls of a writer method into {@code WriteCall}s, and invokes the original method. */
@NullMarked
package io.inorder.intercept.method;

import org.jspecify.annotations.NullMarked;
