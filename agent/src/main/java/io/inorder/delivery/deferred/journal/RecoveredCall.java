package io.inorder.delivery.deferred.journal;

import org.jspecify.annotations.Nullable;

/**
 * A call that an earlier run left unfinished.
 *
 * @param indexes the indexes of the unwritten records, ascending
 * @param multipleReceivers true if that run had more than one receiver before the call finished
 * @param transactionIds for each record, the last transaction that was about to commit it; null if
 *     none has one
 */
@SuppressWarnings("ArrayRecordComponent") // The array is neither shared nor compared.
public record RecoveredCall(
    JournalEntry entry,
    SerializedCall call,
    int[] indexes,
    boolean multipleReceivers,
    @Nullable String @Nullable [] transactionIds) {}
