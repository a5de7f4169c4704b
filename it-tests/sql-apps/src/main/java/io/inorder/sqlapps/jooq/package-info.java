/** jOOQ without generated code. */
@NullMarked
package io.inorder.sqlapps.jooq;

import org.jspecify.annotations.NullMarked;
