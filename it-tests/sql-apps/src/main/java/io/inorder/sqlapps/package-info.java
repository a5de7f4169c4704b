/**
 * Applications that insert rows through JDBC and have no dependency on the agent. Each client has
 * its own package, and validates the results of its writes.
 */
@NullMarked
package io.inorder.sqlapps;

import org.jspecify.annotations.NullMarked;
