/** Renders history or a dataset as a recommendation and one HTML page. */
@NullMarked
package io.inorder.tools.report;

import org.jspecify.annotations.NullMarked;
