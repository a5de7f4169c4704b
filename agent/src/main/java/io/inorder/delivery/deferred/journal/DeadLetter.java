package io.inorder.delivery.deferred.journal;

import java.nio.file.Path;

/**
 * The records of one call that could not be written.
 *
 * @param indexes the indexes of those records in {@code call}
 */
@SuppressWarnings("ArrayRecordComponent") // The array is neither shared nor compared.
public record DeadLetter(Path file, String reason, SerializedCall call, int[] indexes) {}
