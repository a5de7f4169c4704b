/** What a message source, such as a broker's client, requires of a pipeline. It names no broker. */
@NullMarked
package io.inorder.source;

import org.jspecify.annotations.NullMarked;
