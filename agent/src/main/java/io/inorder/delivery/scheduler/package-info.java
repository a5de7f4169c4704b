/** Decides when a waiting call may write: one turn at a time in each lane, oldest call first. */
@NullMarked
package io.inorder.delivery.scheduler;

import org.jspecify.annotations.NullMarked;
