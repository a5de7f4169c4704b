package io.inorder.delivery.deferred.journal;

/** The ordering state of a pipeline that is restored after a restart. */
public record Checkpoint(long watermarkNanos, long windowNanos, boolean dropsSeen) {}
