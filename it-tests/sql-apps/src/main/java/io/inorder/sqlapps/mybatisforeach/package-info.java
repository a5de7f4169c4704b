/** MyBatis with {@code foreach}. */
@NullMarked
package io.inorder.sqlapps.mybatisforeach;

import org.jspecify.annotations.NullMarked;
