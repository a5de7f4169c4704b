/**
 * Deferred delivery of captured rows: their stored form, the agent's own connections that write
 * them, and the waits by which the application still sees them.
 */
@NullMarked
package io.inorder.intercept.jdbc.deferred;

import org.jspecify.annotations.NullMarked;
