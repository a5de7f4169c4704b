/** The journal, dead letters and deduplication ids on disk. See docs/formats.md. */
@NullMarked
package io.inorder.delivery.deferred.journal;

import org.jspecify.annotations.NullMarked;
