/** The event stream, the table and the connection pools that all clients share. */
@NullMarked
package io.inorder.sqlapps.load;

import org.jspecify.annotations.NullMarked;
