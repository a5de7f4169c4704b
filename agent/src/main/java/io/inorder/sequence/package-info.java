/** Numbers that break ties between equal timestamps, from a shared table or from this JVM alone. */
@NullMarked
package io.inorder.sequence;

import org.jspecify.annotations.NullMarked;
