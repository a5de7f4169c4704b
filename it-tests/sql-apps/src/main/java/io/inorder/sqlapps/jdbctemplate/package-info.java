/** Spring's {@code JdbcTemplate}. */
@NullMarked
package io.inorder.sqlapps.jdbctemplate;

import org.jspecify.annotations.NullMarked;
