package io.inorder.order;

/**
 * The state of the records between the enqueue and the writer.
 *
 * @param enqueuedThrough no record up to this key is expected to be enqueued later
 * @param arrivedThrough no record up to this key is in flight
 * @param complete whether every recent arrival matched a tracked enqueue
 * @param dropsSeen whether some enqueued records never arrive
 */
public record InFlightSnapshot(
    SortKey enqueuedThrough, SortKey arrivedThrough, boolean complete, boolean dropsSeen) {
  public static final InFlightSnapshot NONE =
      new InFlightSnapshot(SortKey.START, SortKey.END, false, false);
}
