package dev.offload.bench;

import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Times {@code Arrays.sort} of 16 random ints. Usage: {@code AgentSmallSort [ROUNDS]} */
public final class AgentSmallSort {
  private AgentSmallSort() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    int rounds = args.length == 0 ? 3 : Integer.parseInt(args[0]);
    Launches.compare(Program.class, rounds, "ns", result -> Double.parseDouble(result.output()));
  }

  /** Prints its best time for one sort. Unlike {@link Batch}, it needs nothing of Offload. */
  public static final class Program {
    private static final int SIZE = 16;
    private static final int SORTS = 4096;
    private static final int PASSES = 250;

    private Program() {}

    public static void main(String[] args) {
      int[] source = new SplittableRandom(1).ints(SIZE * SORTS).toArray();
      int[] keys = new int[source.length];
      long best = Long.MAX_VALUE;
      for (int pass = 0; pass < PASSES; pass++) {
        System.arraycopy(source, 0, keys, 0, keys.length);
        best = Math.min(best, nanosToSortEach(keys));
      }
      System.out.println((double) best / SORTS);
    }

    private static long nanosToSortEach(int[] keys) {
      long start = System.nanoTime();
      for (int from = 0; from < keys.length; from += SIZE) {
        Arrays.sort(keys, from, from + SIZE);
      }
      return System.nanoTime() - start;
    }
  }
}
