/** Log4j's JDBC appender. */
@NullMarked
package io.inorder.sqlapps.log4j;

import org.jspecify.annotations.NullMarked;
