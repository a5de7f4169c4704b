/** Module access, daemon threads and failure containment. */
@NullMarked
package io.inorder.jvm;

import org.jspecify.annotations.NullMarked;
