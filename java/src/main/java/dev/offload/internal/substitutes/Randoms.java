package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.allocate;
import static dev.offload.internal.substitutes.Intrinsics.randomBits;

import java.util.concurrent.ThreadLocalRandom;

/** For the generators that have no seed. ThreadLocalRandom's other methods are built on these. */
final class Randoms {
  private Randoms() {}

  public static double random() {
    return (double) (randomBits() >>> 11) * 0x1.0p-53;
  }

  /** It has no state of its own. */
  public static ThreadLocalRandom current() {
    return allocate(ThreadLocalRandom.class);
  }

  @SuppressWarnings("DoNotCallSuggester")
  public static void setSeed(ThreadLocalRandom self, long seed) {
    throw new UnsupportedOperationException();
  }

  public static long nextLong(ThreadLocalRandom self) {
    return randomBits();
  }

  public static int nextInt(ThreadLocalRandom self) {
    return (int) (randomBits() >>> 32);
  }

  public static double nextDouble(ThreadLocalRandom self) {
    return random();
  }

  /** Box and Muller's method, in which no thread of a warp waits for another's retry. */
  public static double nextGaussian(ThreadLocalRandom self) {
    return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  }
}
