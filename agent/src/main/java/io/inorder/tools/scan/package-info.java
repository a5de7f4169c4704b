/**
 * Reads an application's class files, without running them, to propose or check a configuration.
 */
@NullMarked
package io.inorder.tools.scan;

import org.jspecify.annotations.NullMarked;
