/** Applications that use published libraries and have no dependency on the agent. */
@NullMarked
package io.inorder.libraries;

import org.jspecify.annotations.NullMarked;
