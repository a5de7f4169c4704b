/** Hibernate with assigned ids. */
@NullMarked
package io.inorder.sqlapps.hibernate;

import org.jspecify.annotations.NullMarked;
