package io.inorder.delivery.deferred;

import io.inorder.delivery.deferred.journal.SerializedValues;
import org.jspecify.annotations.Nullable;

/**
 * A call's records, in a form that the caller can no longer modify.
 *
 * @param encoded null if serialization was unnecessary or impossible
 * @param bytes their estimated total size
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record RecordSnapshot(
    @Nullable Object[] records, @Nullable SerializedValues encoded, long bytes) {}
