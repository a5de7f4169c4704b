/** Spring Batch with a JDBC job repository. */
@NullMarked
package io.inorder.sqlapps.springbatch;

import org.jspecify.annotations.NullMarked;
