/** Configures Hibernate and MyBatis for a table that is named at run time. */
@NullMarked
package io.inorder.sqlapps.orm;

import org.jspecify.annotations.NullMarked;
