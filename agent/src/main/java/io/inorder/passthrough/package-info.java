/** The reasons for which a call is passed to the writer unchanged, and their explanations. */
@NullMarked
package io.inorder.passthrough;

import org.jspecify.annotations.NullMarked;
