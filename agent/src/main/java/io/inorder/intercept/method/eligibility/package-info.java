/** Decides from the probe and from per-call checks whether a call may be deferred. */
@NullMarked
package io.inorder.intercept.method.eligibility;

import org.jspecify.annotations.NullMarked;
