package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.Engine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntConsumer;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Takes the place of the stream hook, runs each terminal sequentially, and looks ahead. Where that
 * says yes, {@link #STALE} holds only the elements that were foreseen until the next terminal,
 * which checks that the thread has written those that were foreseen, and no others.
 */
final class LookAheadProbe implements BiFunction<Object, Object[], Object> {
  static final String REACHES = "reaches the next terminal";
  static final double[] STALE = new double[251];

  private static final LookAheadProbe PROBE = new LookAheadProbe();
  private static final double MISSING = Double.NaN;

  /** What the observer refuses to see written. */
  static Object forbidden;

  static boolean isLooking;

  /**
   * @param verdict {@link #REACHES}, or why not
   * @param told such as "read 3", "write 3" or "write name"
   */
  record Look(String verdict, List<String> told) {}

  private final List<Look> looks = new ArrayList<>();
  private final double[] truth = new double[STALE.length];
  private final BitSet read = new BitSet();
  private final BitSet written = new BitSet();
  private List<String> told;
  private boolean isStale;
  private Throwable failure;

  private static native void replaceHook(Object hook);

  static native Object take();

  /** Returns null if the thread will reach the next terminal. The probe may be null. */
  static native String follow(Object frames, Object result, LookAheadProbe probe);

  static void install() {
    assertTrue(Engine.load());
    replaceHook(PROBE);
  }

  /** Returns what was foreseen at each terminal. */
  static List<Look> looksOf(ChildJvm.Scenario program) throws Exception {
    PROBE.looks.clear();
    Arrays.setAll(STALE, index -> index);
    program.run();
    // The look-ahead must end here, since the probe changes its own fields after each.
    synchronized (PROBE) {
      if (PROBE.failure != null) {
        throw new AssertionError(PROBE.failure);
      }
    }
    assertFalse(PROBE.isStale, "the thread has not reached the terminal that was foreseen");
    assertTrue(Arrays.stream(STALE).noneMatch(Double::isNaN), "a stale element was read");
    return List.copyOf(PROBE.looks);
  }

  /** The same for its second run, when its classes are loaded and its lambdas linked. */
  static List<Look> warmLooksOf(ChildJvm.Scenario program) throws Exception {
    looksOf(program);
    return looksOf(program);
  }

  @Override
  public Object apply(Object stream, Object[] arguments) {
    try {
      if (isStale) {
        checkWrites();
      }
      Object result = runTerminal(stream, arguments);
      lookAhead(result);
      return result;
    } catch (Throwable e) {
      failure = e; // The bridge would drop it.
      return null;
    }
  }

  private static Object runTerminal(Object stream, Object[] arguments) {
    if (stream instanceof DoubleStream doubles) {
      assertEquals("sum", arguments[0]);
      return doubles.sequential().sum();
    }
    IntStream ints = ((IntStream) stream).sequential();
    if (arguments[0].equals("forEach")) {
      ints.forEach((IntConsumer) arguments[1]);
      return stream;
    }
    return arguments[0].equals("max") ? ints.max() : ints.toArray();
  }

  private void lookAhead(Object result) {
    told = new ArrayList<>();
    read.clear();
    written.clear();
    System.arraycopy(STALE, 0, truth, 0, truth.length);
    Arrays.fill(STALE, MISSING);
    isLooking = true;
    String reason = follow(take(), result, this);
    isLooking = false;
    isStale = reason == null;
    for (int index = 0; index < truth.length; index++) {
      if (!isStale || read.get(index)) {
        STALE[index] = truth[index];
      }
    }
    looks.add(new Look(isStale ? REACHES : reason, told));
  }

  private void checkWrites() {
    isStale = false;
    for (int index = 0; index < truth.length; index++) {
      if (written.get(index)) {
        assertFalse(Double.isNaN(STALE[index]), "a write has not come, or is of a stale value");
      } else {
        assertEquals(read.get(index) ? truth[index] : MISSING, STALE[index], "an unforeseen write");
        STALE[index] = truth[index];
      }
    }
  }

  /** Called by the observer. Returns the element's bits, or null if the heap has them. */
  long[] read(Object array, int index) {
    if (array != STALE) {
      return null;
    }
    told.add("read " + index);
    read.set(index);
    return new long[] {Double.doubleToRawLongBits(truth[index])};
  }

  /** Called by the observer. Returns whether the path may go on. */
  boolean write(Object holder, String field, int index) {
    told.add("write " + (field == null ? index : field));
    if (holder == STALE) {
      written.set(index);
    }
    return holder != forbidden;
  }
}
