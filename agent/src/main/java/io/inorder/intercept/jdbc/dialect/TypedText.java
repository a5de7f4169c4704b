package io.inorder.intercept.jdbc.dialect;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The value of a driver's own object, such as JSON or an array, free of the driver's classes. */
public record TypedText(String typeName, @Nullable String text) implements Serializable {}
