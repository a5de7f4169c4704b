package io.inorder.delivery.scheduler;

import io.inorder.order.InFlightSnapshot;
import io.inorder.order.SortKey;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of {@link OrderScheduler}. Calls start in the order of their oldest record,
 * each once its lanes are free and the {@link AdmissionPolicy} allows it. Adjacent calls with equal
 * merge keys start as one group. A step costs O(log n) in the waiting calls. Takes time as an
 * argument; not thread-safe.
 */
final class TurnQueue {
  static final long NO_TIMER = Long.MAX_VALUE;

  /** For conditions that change without an event: thread states, and the callers becoming known. */
  private static final long POLL_INTERVAL_NANOS = 20_000_000;

  private static final long SHORT_POLL_INTERVAL_NANOS = 1_000_000;
  private static final long STACK_SAMPLE_INTERVAL_NANOS = 200_000_000;
  private static final int DEADLOCK_SAMPLE_COUNT = 4;
  private static final long OWN_WRITE_TIMEOUT_NANOS = 1_000_000_000;
  private static final long STALL_RECURRENCE_NANOS = 30_000_000_000L;
  private static final int MAX_SCANNED_COUNT = 256;
  private static final int MAX_GROUP_SIZE = 1024;
  private static final int SMALL_GROUP_RECORD_COUNT = 256;

  /** Supplies the records in flight, after timing out those up to {@code overdue}. */
  interface Upstream {
    InFlightSnapshot takeSnapshot(SortKey overdue, long nowNanos);
  }

  private final long maxWindowNanos;
  private final CallWindow window;
  private final AdmissionPolicy policy;
  private final OverloadDetector overload;
  private final Upstream upstream;
  private final SiblingStreams siblings;
  private final Consumer<Turn> onWaitEnd;
  private final TreeSet<Turn> waiting = new TreeSet<>();
  private final SequencedSet<Turn> waitingByArrival = new LinkedHashSet<>();

  /** The turns that occupy lanes. */
  private final List<Turn> holders = new ArrayList<>();

  private long arrivalCount;
  private long previousTimestamp;
  private long lastGrantedArrivalNanos;
  private long lastReleaseNanos;

  /** The number of calls in the last group, less the calls that have arrived since it ended. */
  private int absentMemberCount;

  private int stallCount;
  private boolean closed;
  private boolean isLaned;
  private boolean hasStalled;
  private long lastStallNanos;

  TurnQueue(
      CallWindow window,
      long maxWindowNanos,
      Upstream upstream,
      SiblingStreams siblings,
      Consumer<Turn> onWaitEnd,
      long nowNanos) {
    this.window = window;
    this.maxWindowNanos = maxWindowNanos;
    this.policy = new AdmissionPolicy(window, maxWindowNanos, nowNanos);
    this.overload = new OverloadDetector(policy.getMaxWaitNanos(), nowNanos);
    this.upstream = upstream;
    this.siblings = siblings;
    this.onWaitEnd = onWaitEnd;
    this.lastReleaseNanos = nowNanos;
    siblings.addStream(policy.getMaxWaitNanos());
  }

  void add(Turn turn, long nowNanos, long wallNanos) {
    turn.arrivalIndex = arrivalCount++;
    turn.arrivalNanos = nowNanos;
    isLaned |= turn.laneMask != 1;
    long timestamp = turn.minTimestamp;
    long expectedTimestamp = Math.max(wallNanos, previousTimestamp);
    // Every later call would overtake a single call dated far in the future.
    if (timestamp > expectedTimestamp && timestamp - expectedTimestamp > maxWindowNanos) {
      turn.minTimestamp = Long.MIN_VALUE;
      turn.maxTimestamp = Long.MIN_VALUE;
    }
    previousTimestamp = timestamp;
    overload.recordArrival(turn.minTimestamp, turn.call.getTimestamps().length, nowNanos);
    policy.recordEntry(turn, nowNanos);
    absentMemberCount = Math.max(0, absentMemberCount - 1);
    waiting.add(turn);
    waitingByArrival.add(turn);
  }

  /**
   * Ends every wait that can end now.
   *
   * @return the delay after which this must be called again, or {@link #NO_TIMER}
   */
  long advance(long nowNanos) {
    while (!waiting.isEmpty()) {
      Turn head = waiting.first();
      if (closed || overload.isSuspended()) {
        bypass(head, closed ? Admission.CANCELLED : Admission.OVERLOADED, nowNanos);
        continue;
      }
      Turn holder = findHolder(head.laneMask);
      long delayNanos =
          holder == null ? tryGrant(head, 0, nowNanos) : revokeIfStalled(holder, nowNanos);
      if (holder != null && delayNanos > 0 && isLaned) {
        delayNanos = Math.min(delayNanos, tryGrantInFreeLane(nowNanos));
      }
      if (delayNanos > 0 && !bypassIfOverdue(nowNanos)) {
        return delayNanos;
      }
    }
    return NO_TIMER;
  }

  /** Lets a waiting call write without a turn. */
  void bypass(Turn turn, Admission admission, long nowNanos) {
    upstream.takeSnapshot(turn.getRequiredKey(), nowNanos);
    start(turn, admission, Turn.State.RUNNING, nowNanos);
    onWaitEnd.accept(turn);
  }

  /** Lets the waiting calls start, in order, without waiting for absent callers. */
  void expedite(long nowNanos) {
    policy.expedite(nowNanos);
  }

  /** A queue of the application is about to drop records. */
  void relieveBackpressure(long nowNanos) {
    if (waiting.isEmpty()) {
      return;
    }
    // Groups write faster than their calls would separately; only their waiting costs throughput.
    if (waiting.first().mergeKey == null) {
      overload.suspend(nowNanos);
    } else {
      policy.expedite(nowNanos);
    }
  }

  /** The thread leaves, and the turn lasts until {@link #finish}. */
  void detachCaller(Turn turn, long nowNanos) {
    if (turn.caller != null) {
      policy.recordCallerExit(
          turn.caller, waiting.isEmpty() ? Long.MIN_VALUE : waiting.last().minTimestamp, nowNanos);
      turn.caller = null;
    }
  }

  /** Ends a running turn and its group. */
  void finish(Turn turn, long nowNanos) {
    holders.remove(turn);
    lastReleaseNanos = nowNanos;
    absentMemberCount = turn.mergeKey == null ? 0 : Math.max(1, turn.group.size());
    for (Turn member : turn.group.isEmpty() ? List.of(turn) : turn.group) {
      Caller follower = member.state == Turn.State.MERGED ? member.caller : null;
      detachCaller(member, nowNanos);
      policy.recordWriteEnd(nowNanos);
      member.state = Turn.State.FINISHED;
      if (follower != null) {
        follower.unpark();
      }
    }
  }

  void close() {
    closed = true;
  }

  List<Turn> getHolders() {
    return holders;
  }

  @Nullable Turn findHolder(long laneMask) {
    for (int i = 0; i < holders.size(); i++) {
      if ((getLaneMask(holders.get(i)) & laneMask) != 0) {
        return holders.get(i);
      }
    }
    return null;
  }

  /** Returns how far the application is behind because of waiting, including the current window. */
  long getDelayNanos() {
    return overload.getAddedLagNanos() + window.getLengthNanos();
  }

  long getWaitingRecordCount() {
    return waiting.stream().mapToLong(turn -> turn.call.getTimestamps().length).sum();
  }

  long getLastActivityNanos() {
    return policy.getLastActivityNanos();
  }

  /** Returns the number of turns revoked since the last call. */
  int takeStallCount() {
    int count = stallCount;
    stallCount = 0;
    return count;
  }

  private static long getLaneMask(Turn leader) {
    long mask = leader.laneMask;
    for (Turn member : leader.group) {
      mask |= member.laneMask;
    }
    return mask;
  }

  /** Returns 0 if it revoked the turn, or else the delay until the next check. */
  private long revokeIfStalled(Turn holder, long nowNanos) {
    // The waiting thread may be the one that has to complete the future.
    boolean awaitsOwnWrite =
        holder.completion != null
            && holder.completion.origin() != null
            && holder.completion.origin().waiting;
    long limitNanos =
        awaitsOwnWrite ? Math.min(maxWindowNanos, OWN_WRITE_TIMEOUT_NANOS) : maxWindowNanos;
    long remainingNanos = limitNanos - (nowNanos - holder.startNanos);
    if (remainingNanos > 0 && !isProbablyDeadlocked(holder, nowNanos)) {
      return Math.min(remainingNanos, POLL_INTERVAL_NANOS);
    }
    holders.remove(holder);
    stallCount++;
    // One stall may be the store's, but repeated ones show that calls depend on each other.
    if (awaitsOwnWrite || (hasStalled && nowNanos - lastStallNanos < STALL_RECURRENCE_NANOS)) {
      overload.suspend(nowNanos);
    }
    hasStalled = true;
    lastStallNanos = nowNanos;
    return 0;
  }

  /**
   * A holder that does not move may need a lock, row or connection of a waiting caller. The
   * application's own timeout for that can be shorter than {@code max-window}.
   */
  private boolean isProbablyDeadlocked(Turn holder, long nowNanos) {
    Caller caller = holder.caller;
    if (caller == null
        || !holder.group.isEmpty()
        || nowNanos - holder.stackSampleNanos < STACK_SAMPLE_INTERVAL_NANOS) {
      return false;
    }
    boolean suspect =
        !caller.isActive() || waiting.stream().anyMatch(turn -> turn.call.isInTransaction());
    int stackHash = suspect ? caller.hashStack() : 0;
    holder.equalStackCount =
        suspect && stackHash == holder.stackHash ? holder.equalStackCount + 1 : 0;
    holder.stackHash = stackHash;
    holder.stackSampleNanos = nowNanos;
    return holder.equalStackCount >= DEADLOCK_SAMPLE_COUNT;
  }

  /** The margin leaves time to write, in order, the calls that timed out together. */
  private boolean bypassIfOverdue(long nowNanos) {
    Turn first = waitingByArrival.getFirst();
    long maxWaitNanos = policy.getMaxWaitNanos();
    if (nowNanos - first.arrivalNanos < maxWaitNanos + maxWaitNanos / 4) {
      return false;
    }
    boolean overtaken = lastGrantedArrivalNanos - first.arrivalNanos > maxWaitNanos / 2;
    if (!overtaken) {
      overload.suspend(nowNanos);
    }
    bypass(first, Admission.OVERLOADED, nowNanos);
    return true;
  }

  /**
   * Like {@link #tryGrant}, for the oldest call that shares no lane with a running or older one.
   */
  private long tryGrantInFreeLane(long nowNanos) {
    long blockedLanes = 0;
    for (Turn holder : holders) {
      blockedLanes |= getLaneMask(holder);
    }
    int scannedCount = 0;
    for (Turn turn : waiting) {
      if ((turn.laneMask & blockedLanes) == 0) {
        return tryGrant(turn, blockedLanes, nowNanos);
      }
      blockedLanes |= turn.laneMask;
      if (++scannedCount == MAX_SCANNED_COUNT) {
        break;
      }
    }
    return POLL_INTERVAL_NANOS;
  }

  /** Returns 0 if it granted a turn, or else the delay until the next attempt. */
  private long tryGrant(Turn head, long blockedLanes, long nowNanos) {
    InFlightSnapshot inFlight = upstream.takeSnapshot(SortKey.START, nowNanos);
    // Only the oldest call knows that every other waiting call is newer.
    long sinceNanos = (blockedLanes == 0 ? waitingByArrival.getFirst() : head).arrivalNanos;
    if (head.mergeKey != null) {
      if (expectsLargerGroup(inFlight, nowNanos)) {
        return SHORT_POLL_INTERVAL_NANOS;
      }
      if (tryGrantGroup(head, blockedLanes, inFlight, nowNanos)) {
        return 0;
      }
    } else {
      SortKey key = head.getRequiredKey();
      Admission admission = policy.admit(key, sinceNanos, false, inFlight, nowNanos);
      if (admission == null) {
        admission = admitAmongSiblings(head, inFlight, nowNanos);
      }
      if (admission != null) {
        grant(List.of(head), key, admission, nowNanos);
        return 0;
      }
    }
    long remainingNanos = window.getLengthNanos() - (nowNanos - sinceNanos);
    boolean awaitsHold =
        inFlight.complete() && inFlight.arrivedThrough().covers(head.maxTimestamp, Long.MIN_VALUE);
    return awaitsHold
        ? SHORT_POLL_INTERVAL_NANOS
        : remainingNanos > 0 || head.mergeKey != null
            ? Math.clamp(remainingNanos, SHORT_POLL_INTERVAL_NANOS, POLL_INTERVAL_NANOS)
            : POLL_INTERVAL_NANOS;
  }

  /**
   * A tracked record shows what may still come, and is waited for until all callers are blocked.
   */
  private @Nullable Admission admitAmongSiblings(
      Turn head, InFlightSnapshot inFlight, long nowNanos) {
    boolean isTracking = inFlight.complete() || !inFlight.arrivedThrough().equals(SortKey.END);
    return siblings.hasSeveralStreams()
            && siblings.isOldest(
                head.minTimestamp,
                /* requiresBlocked= */ isTracking,
                window.getDiscoveryNanos(),
                nowNanos)
        ? Admission.CALLERS_BLOCKED
        : null;
  }

  /**
   * With a backlog, the callers of the last group are about to return. Starting without them would
   * split the callers into two groups for good, and a small group costs as much as a larger one.
   */
  private boolean expectsLargerGroup(InFlightSnapshot inFlight, long nowNanos) {
    return absentMemberCount > 0
        && nowNanos - lastReleaseNanos < SHORT_POLL_INTERVAL_NANOS
        && !inFlight.arrivedThrough().equals(SortKey.END)
        && waiting.size() < SMALL_GROUP_RECORD_COUNT
        && getWaitingRecordCount() < SMALL_GROUP_RECORD_COUNT;
  }

  /**
   * A <i>chain</i> is a maximal run of calls whose timestamp ranges overlap. The group is the first
   * chain, and each further one that no record in flight can precede.
   */
  private boolean tryGrantGroup(
      Turn head, long blockedLanes, InFlightSnapshot inFlight, long nowNanos) {
    List<Turn> members = new ArrayList<>();
    int admittedCount = 0;
    Admission admission = null;
    SortKey admittedKey = SortKey.START;
    Turn newest = head;
    for (var turns = waiting.tailSet(head).iterator(); ; ) {
      Turn next = turns.hasNext() && members.size() < MAX_GROUP_SIZE ? turns.next() : null;
      if (next != null
          && (!Objects.equals(head.mergeKey, next.mergeKey)
              || (next.laneMask & blockedLanes) != 0
              || findHolder(next.laneMask) != null)) {
        next = null;
      }
      if (!members.isEmpty() && (next == null || next.minTimestamp >= newest.maxTimestamp)) {
        SortKey key = SortKey.before(newest.maxTimestamp);
        Admission chainAdmission = policy.admit(key, newest.arrivalNanos, true, inFlight, nowNanos);
        if (chainAdmission == null && admission == null) {
          chainAdmission = admitAmongSiblings(head, inFlight, nowNanos);
        }
        boolean avoidablyEarly =
            admission != null
                && chainAdmission == Admission.CALLERS_BLOCKED
                && inFlight.complete()
                && !inFlight.dropsSeen();
        if (chainAdmission == null || avoidablyEarly) {
          break;
        }
        admission = chainAdmission;
        admittedKey = key;
        admittedCount = members.size();
      }
      if (next == null) {
        break;
      }
      members.add(next);
      newest = next.maxTimestamp > newest.maxTimestamp ? next : newest;
    }
    if (admission != null) {
      grant(members.subList(0, admittedCount), admittedKey, admission, nowNanos);
    }
    return admission != null;
  }

  private void grant(List<Turn> members, SortKey key, Admission admission, long nowNanos) {
    if (admission != Admission.IN_ORDER) {
      // Older records in flight are late now, so later calls need not wait for them.
      upstream.takeSnapshot(key, nowNanos);
      policy.recordTimeout(nowNanos);
    }
    if (admission == Admission.TIMEOUT) {
      siblings.recordTimeout(window.getLengthNanos(), nowNanos);
    }
    // The last to arrive is often the current thread, which saves a context switch.
    Turn leader = members.getFirst();
    for (int i = 1; i < members.size(); i++) {
      leader = members.get(i).arrivalIndex > leader.arrivalIndex ? members.get(i) : leader;
    }
    lastGrantedArrivalNanos = leader.arrivalNanos;
    leader.group = members.size() > 1 ? members : List.of();
    holders.add(leader);
    for (Turn member : members) {
      start(
          member,
          admission,
          member.equals(leader) ? Turn.State.RUNNING : Turn.State.MERGED,
          nowNanos);
    }
    onWaitEnd.accept(leader);
  }

  private void start(Turn turn, Admission admission, Turn.State state, long nowNanos) {
    waiting.remove(turn);
    waitingByArrival.remove(turn);
    long waitNanos = nowNanos - turn.arrivalNanos;
    // Waiting for another group's write is not lost time, since it makes the next group larger.
    long lostNanos =
        turn.mergeKey == null ? waitNanos : Math.min(waitNanos, nowNanos - lastReleaseNanos);
    overload.recordWait(lostNanos / policy.getCallerCount());
    turn.startNanos = nowNanos;
    turn.stackSampleNanos = nowNanos;
    turn.admission = admission;
    turn.state = state;
  }
}
