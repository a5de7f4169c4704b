package io.inorder.sqlapps.load;

import java.time.Instant;

/** An event with a timestamp of microsecond precision. Ids start at 0 and follow queue order. */
public record Event(long eventId, Instant createdAt) {}
