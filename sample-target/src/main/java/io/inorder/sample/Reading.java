package io.inorder.sample;

import java.time.Instant;

/** A device's measurement, with a unique id and a timestamp in epoch microseconds. */
public record Reading(long id, String device, long takenAtMicros, double celsius) {

  public static long currentTimeMicros() {
    Instant now = Instant.now();
    return now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
  }
}
