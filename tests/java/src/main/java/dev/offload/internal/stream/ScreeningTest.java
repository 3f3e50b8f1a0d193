package dev.offload.internal.stream;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.Reason;
import dev.offload.internal.stream.Screening.JvmTimes;
import org.junit.jupiter.api.Test;

class ScreeningTest {
  private static final long COUNT = 10_000;
  private static final long MILLI = 1_000_000;

  private static JvmTimes after(int calls, long nanosEach) {
    JvmTimes times = JvmTimes.NONE;
    for (int call = 0; call < calls; call++) {
      times = times.after(COUNT, nanosEach);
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
  void aHugeFirstCallIsOffered() {
    assertNull(Screening.whyNotOffered(JvmTimes.NONE, 1 << 24, true));
  }

  @Test
  void oneQuickCallDoesNotHideTheSlowOnesAtItsSite() {
    JvmTimes times = after(1, 50 * MILLI).after(COUNT, 1000);
    assertNull(Screening.whyNotOffered(times, COUNT, true));
  }

  @Test
  void fewRowsAreHeavyOnlyIfEachCallIsAndTheyHaveAddedUp() {
    assertFalse(Screening.hasHeavyRows(after(1, 10 * MILLI), COUNT));
    assertFalse(Screening.hasHeavyRows(after(1000, MILLI / 2), COUNT));
    assertTrue(Screening.hasHeavyRows(after(20, 10 * MILLI), COUNT));
  }

  @Test
  void shortCallsAreWatchedOnlyUntilTheLibraryIsLoaded() {
    JvmTimes times = after(1, MILLI / 2);
    assertTrue(Screening.deservesWatching(times, COUNT, Reason.WARMING_UP, false));
    assertFalse(Screening.deservesWatching(times, COUNT, Reason.WARMING_UP, true));
  }

  @Test
  void aCallThatCannotBeTranslatedIsNotWatched() {
    JvmTimes times = after(1, 50 * MILLI);
    assertTrue(Screening.deservesWatching(times, COUNT, Reason.CPU_FASTER, true));
    assertFalse(Screening.deservesWatching(times, COUNT, Reason.UNTRANSLATABLE, true));
  }

  @Test
  void aStartedGpuHearsOfCallsSooner() {
    assertTrue(Screening.patienceLeft(10 * MILLI, false) > 0);
    assertTrue(Screening.patienceLeft(10 * MILLI, true) < 0);
  }
}
