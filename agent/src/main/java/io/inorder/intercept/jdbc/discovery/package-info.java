/** Observes the inserts of an application that has no pipeline, without changing any call. */
@NullMarked
package io.inorder.intercept.jdbc.discovery;

import org.jspecify.annotations.NullMarked;
