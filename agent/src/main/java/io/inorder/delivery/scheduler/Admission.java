package io.inorder.delivery.scheduler;

import java.util.Locale;

/** Why a call stopped waiting. */
public enum Admission {
  /** No older record is in flight. */
  IN_ORDER,
  /** Every caller that could bring an older record is blocked, or has written since. */
  CALLERS_BLOCKED,
  /** The window or {@code max-window} elapsed. */
  TIMEOUT,
  /** Waiting made the application fall behind. */
  OVERLOADED,
  /** The holder of the turn is blocked, possibly by this caller. */
  STALLED,
  /** The caller must not block. */
  EVENT_LOOP,
  /** The caller was interrupted or cancelled, or the scheduler was closed. */
  CANCELLED;

  /** Returns the reason under which a bypass is counted. */
  public String getLabel() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Whether the call writes without a turn, concurrently with others. */
  public boolean isBypass() {
    return this != IN_ORDER && this != CALLERS_BLOCKED && this != TIMEOUT;
  }
}
