package io.inorder.source;

/** A source's view of one pipeline. Both parts stay valid across reloads and mode changes. */
public record SourceCoordinator(ProgressTracker progress, AcknowledgmentTracker acknowledgments) {}
