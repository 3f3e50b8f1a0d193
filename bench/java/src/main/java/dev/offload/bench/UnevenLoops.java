package dev.offload.bench;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Prints the slowest call of a parallel loop in which one element runs far longer than the rest.
 * Usage: {@code UnevenLoops always|later ELEMENTS}
 */
public final class UnevenLoops {
  private static final long EVEN_NANOS = 2_000_000_000L;
  private static final int UNEVEN_CALLS = 8;
  private static final int EVEN_ROUNDS = 500;

  private UnevenLoops() {}

  public static void main(String[] args) {
    int[] rounds = new int[Integer.parseInt(args[1])];
    int[] out = new int[rounds.length];
    if (args[0].equals("later")) {
      Arrays.fill(rounds, EVEN_ROUNDS);
      for (long start = System.nanoTime(); System.nanoTime() - start < EVEN_NANOS; ) {
        mix(rounds, out);
      }
    }
    Arrays.fill(rounds, 1);
    rounds[new SplittableRandom(1).nextInt(rounds.length)] = rounds.length * EVEN_ROUNDS / 2;
    long worst = 0;
    for (int call = 0; call < UNEVEN_CALLS; call++) {
      long start = System.nanoTime();
      mix(rounds, out);
      worst = Math.max(worst, System.nanoTime() - start);
    }
    System.out.println("checksum=" + Arrays.hashCode(out) + " worst_ms=" + (double) worst / 1e6);
  }

  private static void mix(int[] rounds, int[] out) {
    IntStream.range(0, out.length).parallel().forEach(i -> out[i] = mix(i, rounds[i]));
  }

  private static int mix(int start, int rounds) {
    int value = start;
    for (int round = 0; round < rounds; round++) {
      value = (value ^ (value >>> 15)) * 0x2c1b3c6d + round;
    }
    return value;
  }
}
