/** Spring Data JPA with generated ids. */
@NullMarked
package io.inorder.sqlapps.springdata;

import org.jspecify.annotations.NullMarked;
