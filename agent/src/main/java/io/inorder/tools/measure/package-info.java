/** Reads the timestamps of stored rows, from a file or a query, and measures their disorder. */
@NullMarked
package io.inorder.tools.measure;

import org.jspecify.annotations.NullMarked;
