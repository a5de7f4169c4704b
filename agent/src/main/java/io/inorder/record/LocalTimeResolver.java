package io.inorder.record;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Converts local times in the JVM's zone to epoch seconds. When clocks go back, a local time occurs
 * twice; it is then taken as the occurrence nearer to the previous record. Thread-safe.
 */
final class LocalTimeResolver implements ToLongFunction<LocalDateTime> {
  private volatile long previousSecond = Instant.now().getEpochSecond();

  private volatile @Nullable ZoneOffsetTransition lastOverlap;

  /**
   * Whether {@code epochSecond} is within the repeated interval that was most recently resolved.
   */
  boolean isAmbiguous(long epochSecond) {
    ZoneOffsetTransition transition = lastOverlap;
    return transition != null
        && Math.abs(epochSecond - transition.toEpochSecond())
            <= transition.getDuration().abs().toSeconds();
  }

  @Override
  public long applyAsLong(LocalDateTime local) {
    ZonedDateTime earlier = local.atZone(ZoneId.systemDefault());
    long earlierSecond = earlier.toEpochSecond();
    long laterSecond = earlier.withLaterOffsetAtOverlap().toEpochSecond();
    if (laterSecond != earlierSecond) {
      lastOverlap = earlier.getZone().getRules().getTransition(local);
    }
    long previous = previousSecond;
    long second =
        Math.abs(laterSecond - previous) < Math.abs(earlierSecond - previous)
            ? laterSecond
            : earlierSecond;
    if (second != previous) {
      previousSecond = second;
    }
    return second;
  }
}
