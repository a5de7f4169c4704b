/** The commands of the agent jar. */
@NullMarked
package io.inorder.tools.cli;

import org.jspecify.annotations.NullMarked;
