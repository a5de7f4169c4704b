/** MyBatis's batch executor. */
@NullMarked
package io.inorder.sqlapps.mybatisbatch;

import org.jspecify.annotations.NullMarked;
