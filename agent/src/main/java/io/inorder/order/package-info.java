/** The ordering core. Pure: no threads, no I/O and no clock of its own. */
@NullMarked
package io.inorder.order;

import org.jspecify.annotations.NullMarked;
