/** Finds the configured methods in the application's classes and makes them call the agent. */
@NullMarked
package io.inorder.instrument;

import org.jspecify.annotations.NullMarked;
