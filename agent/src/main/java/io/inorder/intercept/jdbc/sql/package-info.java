/** Recognizes {@code INSERT ... VALUES} and the side effects of other SQL. Pure. */
@NullMarked
package io.inorder.intercept.jdbc.sql;

import org.jspecify.annotations.NullMarked;
