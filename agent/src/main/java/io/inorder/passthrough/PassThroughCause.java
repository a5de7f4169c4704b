package io.inorder.passthrough;

/**
 * Why a call is passed through. {@code explanation} has cause and remedy, never record contents.
 */
public record PassThroughCause(PassThroughReason reason, String explanation) {}
