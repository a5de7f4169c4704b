/** Transactions that outlast the writer method. */
@NullMarked
package io.inorder.sqlapps.transaction;

import org.jspecify.annotations.NullMarked;
