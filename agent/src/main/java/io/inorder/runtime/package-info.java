/** The running agent: applies the configuration and connects instrumented methods to pipelines. */
@NullMarked
package io.inorder.runtime;

import org.jspecify.annotations.NullMarked;
