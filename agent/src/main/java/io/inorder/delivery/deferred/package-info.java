/**
 * Deferred delivery: a call returns once its records are durable, and lanes write them later, in
 * order. Independent of how a call is intercepted and of the source of its records.
 */
@NullMarked
package io.inorder.delivery.deferred;

import org.jspecify.annotations.NullMarked;
