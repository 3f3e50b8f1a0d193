package dev.offload.internal.stream;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.offload.Reason;
import dev.offload.internal.bridge.Operation;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RepeatTest {
  private Repeat ofSum(long count) {
    return new Repeat(Site.of(this), Operation.SUM, count, Reason.CPU_FASTER, null);
  }

  private long[] coveredBy(long count) {
    return LongStream.of(0, 31, 32, 500, 999, 1000, 5000, 5001)
        .filter(elements -> ofSum(count).covers(Operation.SUM, elements))
        .toArray();
  }

  @Test
  void coversSmallerCallsUnlessTheirSizeIsAReasonOfItsOwn() {
    assertArrayEquals(new long[] {1000, 5000}, coveredBy(5000));
    assertArrayEquals(new long[] {32, 500}, coveredBy(500));
  }

  @Test
  void coversNoOtherTerminal() {
    assertFalse(ofSum(5000).covers(Operation.MAX, 5000));
  }
}
