/** Predicts what each delivery would do for the tables that discovery has observed. */
@NullMarked
package io.inorder.tools.suggest;

import org.jspecify.annotations.NullMarked;
