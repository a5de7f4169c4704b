/** Starts the agent in a private class loader; only the entry point is on the class path. */
@NullMarked
package io.inorder.boot;

import org.jspecify.annotations.NullMarked;
