/** The agent's own log, independent of the application's. */
@NullMarked
package io.inorder.log;

import org.jspecify.annotations.NullMarked;
