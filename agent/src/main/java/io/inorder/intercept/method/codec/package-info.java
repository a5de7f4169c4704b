/** Lossless serialization of application records. */
@NullMarked
package io.inorder.intercept.method.codec;

import org.jspecify.annotations.NullMarked;
