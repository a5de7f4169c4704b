/**
 * What all delivery strategies share: the call, its stream, its upstream records and its metrics.
 */
@NullMarked
package io.inorder.delivery;

import org.jspecify.annotations.NullMarked;
