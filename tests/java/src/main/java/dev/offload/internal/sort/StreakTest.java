package dev.offload.internal.sort;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.offload.Order;
import dev.offload.Reason;
import dev.offload.internal.bridge.ElementType;
import org.junit.jupiter.api.Test;

class StreakTest {
  private final Streak streak = new Streak();

  /** Plays sorts that would all get this reason, and returns how many were looked at. */
  private int play(int calls, int count, Reason reason) {
    int looks = 0;
    for (int call = 0; call < calls; call++) {
      if (!streak.skips(ElementType.INT, count, 0)) {
        streak.note(
            new ArraySort(ElementType.INT, new int[count], 0, count, Order.ASCENDING), reason);
        looks++;
      }
    }
    return looks;
  }

  @Test
  void afterEightWinsForTheJvmOneInEightIsLookedAt() {
    assertEquals(8, play(8, 2000, Reason.PRESORTED));
    assertEquals(10, play(80, 2000, Reason.CPU_FASTER));
  }

  @Test
  void oneWinForTheGpuEndsIt() {
    play(8, 2000, Reason.PRESORTED);
    assertEquals(1, play(8, 2000, Reason.FASTER));
    assertEquals(8, play(8, 2000, Reason.PRESORTED));
  }

  @Test
  void otherKindsAndLongArraysAreAlwaysLookedAt() {
    play(8, 2000, Reason.PRESORTED);
    assertFalse(streak.skips(ElementType.LONG, 2000, 0));
    assertFalse(streak.skips(ElementType.INT, 3000, 0));
    assertFalse(streak.skips(ElementType.INT, 2000, 8));
    assertEquals(20, play(20, 400_000, Reason.PRESORTED));
  }
}
