/** Turns JDBC inserts into write calls: captured for group commit, or executed in a turn. */
@NullMarked
package io.inorder.intercept.jdbc;

import org.jspecify.annotations.NullMarked;
