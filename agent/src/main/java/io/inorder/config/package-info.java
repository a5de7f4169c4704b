/** One declaration per key, from which parsing, errors and the reference page come. */
@NullMarked
package io.inorder.config;

import org.jspecify.annotations.NullMarked;
