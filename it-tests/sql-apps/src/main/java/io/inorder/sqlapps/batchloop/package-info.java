/** Plain JDBC batches. */
@NullMarked
package io.inorder.sqlapps.batchloop;

import org.jspecify.annotations.NullMarked;
