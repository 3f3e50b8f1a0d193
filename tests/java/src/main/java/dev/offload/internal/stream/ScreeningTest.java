package dev.offload.internal.stream;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.Reason;
import dev.offload.internal.bridge.Progress;
import dev.offload.internal.stream.Screening.JvmTimes;
import org.junit.jupiter.api.Test;

class ScreeningTest {
  private static final long COUNT = 10_000;
  private static final long MILLI = 1_000_000;

  private static JvmTimes after(int calls, long nanosEach) {
    JvmTimes times = JvmTimes.NONE;
    for (int call = 0; call < calls; call++) {
      times = times.after(COUNT, (double) nanosEach / COUNT, nanosEach);
    }
    return times;
  }

  @Test
  void quickCallsAreNeverOfferedHoweverManyThereAre() {
    assertEquals(Reason.CPU_FASTER, Screening.whyNotOffered(after(1000, 20_000), COUNT, true));
  }

  @Test
  void aSiteIsOfferedOnceItHasCostEnoughAndTheLibraryIsLoaded() {
    assertEquals(Reason.WARMING_UP, Screening.whyNotOffered(JvmTimes.NONE, COUNT, true));
    assertEquals(Reason.WARMING_UP, Screening.whyNotOffered(after(1, MILLI), COUNT, true));
    assertEquals(Reason.WARMING_UP, Screening.whyNotOffered(after(5, MILLI), COUNT, false));
    assertNull(Screening.whyNotOffered(after(5, MILLI), COUNT, true));
  }

  @Test
  void aCallMayBeLongUnlessOneOfAboutItsSizeWasShort() {
    assertTrue(Screening.mayBeLong(JvmTimes.NONE, COUNT));
    assertFalse(Screening.mayBeLong(after(1, MILLI), COUNT));
    assertTrue(Screening.mayBeLong(after(1, MILLI), 3 * COUNT));
    assertTrue(Screening.mayBeLong(after(1, 50 * MILLI), COUNT));
  }

  @Test
  void oneQuickCallDoesNotHideTheSlowOnesAtItsSite() {
    JvmTimes times = after(2, 50 * MILLI).after(COUNT, 0.1, 1000);
    assertNull(Screening.whyNotOffered(times, COUNT, true));
  }

  @Test
  void fewRowsAreHeavyOnlyIfEachCallIsAndTheyHaveAddedUp() {
    assertFalse(Screening.hasHeavyRows(after(1, 10 * MILLI), COUNT));
    assertFalse(Screening.hasHeavyRows(after(1000, MILLI / 2), COUNT));
    assertTrue(Screening.hasHeavyRows(after(20, 10 * MILLI), COUNT));
  }

  @Test
  void aRunningCallHasTheLibraryLoadedOnlyIfMuchOfItIsLeft() {
    Progress progress = new Progress();
    progress.elapsedNanos = 50 * MILLI;
    progress.nanosPerElement = MILLI;
    progress.left = 100;
    assertFalse(Screening.repaysLoading(progress));
    progress.left = 1000;
    assertTrue(Screening.repaysLoading(progress));
    progress.elapsedNanos = 120 * MILLI;
    progress.left = 50;
    assertFalse(Screening.repaysLoading(progress));
    progress.left = 100;
    assertTrue(Screening.repaysLoading(progress));
  }
}
