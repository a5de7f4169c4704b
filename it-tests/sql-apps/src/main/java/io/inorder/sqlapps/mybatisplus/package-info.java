/** MyBatis-Plus with generated ids. */
@NullMarked
package io.inorder.sqlapps.mybatisplus;

import org.jspecify.annotations.NullMarked;
