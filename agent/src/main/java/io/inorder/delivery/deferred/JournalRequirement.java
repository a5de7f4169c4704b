package io.inorder.delivery.deferred;

/** Whether a call must be journaled before it returns. */
public enum JournalRequirement {
  REQUIRED,
  /**
   * The source can probably redeliver the records, but the calling thread is not known to poll it.
   */
  IF_POSSIBLE,
  NONE
}
