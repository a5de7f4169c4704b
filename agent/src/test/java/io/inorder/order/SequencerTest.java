package io.inorder.order;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SequencerTest {
  private final Sequencer<String> sequencer = new Sequencer<>(0);

  @Test
  void releasesUpToTheWatermarkByTimestampThenSequence() {
    sequencer.offer(9, 1, "d");
    sequencer.offer(5, 3, "c");
    sequencer.offer(5, 2, "b");
    sequencer.offer(1, 4, "a");

    assertThat(take(new SortKey(5, 2))).containsExactly("a", "b");
    assertThat(sequencer.getOldestTimestamp()).isEqualTo(5);
    assertThat(sequencer.countDue(SortKey.END, 1)).isOne();
    assertThat(take(SortKey.END)).containsExactly("c", "d");
    assertThat(sequencer.getOldestTimestamp()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void rejectsOnlyRecordsOlderThanLastTaken() {
    sequencer.offer(5, 7, "a");
    take(SortKey.after(100));

    assertThat(sequencer.offer(4, 8, "late")).isFalse();
    assertThat(sequencer.offer(5, 1, "tie")).isTrue();
    assertThat(sequencer.offer(6, 9, "behind the watermark only")).isTrue();
    assertThat(sequencer.size()).isEqualTo(2);
  }

  @Test
  void acceptsRecordBelowRaisedFloorWhileAnOlderOneIsHeld() {
    sequencer.offer(2, 1, "a");
    sequencer.raiseFloor(10);

    assertThat(sequencer.offer(1, 2, "late")).isFalse();
    assertThat(sequencer.offer(3, 3, "b")).isTrue();
    assertThat(take(SortKey.END)).containsExactly("a", "b");
    assertThat(sequencer.offer(4, 4, "late")).isFalse();
  }

  @Test
  void startsFromTheFloorOfAnEarlierRun() {
    assertThat(sequencer.offer(-1, 0, "late")).isFalse();
  }

  @Test
  void takesPreviousEpochFirstWithoutRaisingFloor() {
    sequencer.offer(1_000, 1, "b");
    sequencer.offer(900, 2, "a");
    sequencer.restart();
    sequencer.offer(-5, 3, "d");

    assertThat(take(SortKey.START)).containsExactly("a", "b");
    assertThat(sequencer.offer(-6, 4, "c")).isTrue();
    assertThat(take(SortKey.END)).containsExactly("c", "d");
  }

  @Test
  void aSecondRestartLosesNothing() {
    sequencer.offer(1_000, 1, "a");
    sequencer.restart();
    sequencer.offer(500, 2, "c");
    sequencer.restart();
    sequencer.offer(100, 3, "b");

    assertThat(take(SortKey.END)).containsExactly("a");
    assertThat(take(SortKey.END)).containsExactly("b", "c");
  }

  private List<String> take(SortKey watermark) {
    String[] batch = new String[sequencer.countDue(watermark, 100)];
    sequencer.takeFirst(batch.length, batch);
    return List.of(batch);
  }
}
