package dev.offload.bench;

import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Times {@code Arrays.sort} of a few ints, 16 random ones unless told. Sorted ones leave the least
 * work to hide an overhead in. Usage: {@code AgentSmallSort [ROUNDS [SIZE [sorted]]]}
 */
public final class AgentSmallSort {
  private AgentSmallSort() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Launches.compare(Program.class, args, 3, "ns", result -> Double.parseDouble(result.output()));
  }

  /** Prints its best time for one sort. Unlike {@link Batch}, it needs nothing of Offload. */
  public static final class Program {
    private static final int ELEMENTS = 1 << 16;

    /** Long enough for the GPU to start, and for the MXBean to be registered. */
    private static final long NANOS = 1_500_000_000;

    private Program() {}

    public static void main(String[] args) {
      int size = args.length == 0 ? 16 : Integer.parseInt(args[0]);
      int sorts = Math.max(1, ELEMENTS / size);
      SplittableRandom random = new SplittableRandom(1);
      int[] source = new int[size * sorts];
      Arrays.setAll(source, i -> args.length > 1 ? i : random.nextInt());
      int[] keys = new int[source.length];
      long best = Long.MAX_VALUE;
      for (long start = System.nanoTime(); System.nanoTime() - start < NANOS; ) {
        System.arraycopy(source, 0, keys, 0, keys.length);
        best = Math.min(best, nanosToSortEach(keys, size));
      }
      System.out.println((double) best / sorts);
    }

    private static long nanosToSortEach(int[] keys, int size) {
      long start = System.nanoTime();
      for (int from = 0; from < keys.length; from += size) {
        Arrays.sort(keys, from, from + size);
      }
      return System.nanoTime() - start;
    }
  }
}
