/** One row per task. */
@NullMarked
package io.inorder.sqlapps.singlerow;

import org.jspecify.annotations.NullMarked;
