/** Access to application records and batches: paths, timestamps and batch containers. */
@NullMarked
package io.inorder.record;

import org.jspecify.annotations.NullMarked;
