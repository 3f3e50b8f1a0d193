package dev.offload.bench;

import dev.offload.Gpu;
import dev.offload.GpuArrays;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/**
 * Sorts a fixed set of int arrays, shared out among more or fewer threads, and prints the time for
 * each array. The arrays are refilled outside the timing.
 *
 * <p>Usage: {@code java -Dgpu.enable=sort ... Throughput SIZE THREADS...}
 */
public final class Throughput {
  private static final int ARRAYS = 64;

  private Throughput() {}

  public static void main(String[] args) {
    if (args.length < 2 || !Gpu.warmUp()) {
      System.err.println(
          "usage: -Dgpu.enable=sort Throughput SIZE THREADS..., on a host with a GPU");
      System.exit(2);
    }
    int size = (int) Double.parseDouble(args[0]);
    int[] source = (int[]) Distribution.UNIFORM.newArray(KeyType.INT, size, 1);
    int[][] arrays = new int[ARRAYS][size];
    Runnable refill =
        () ->
            Arrays.stream(arrays).parallel().forEach(a -> System.arraycopy(source, 0, a, 0, size));
    List<Callable<Object>> sorts =
        IntStream.range(0, ARRAYS)
            .<Callable<Object>>mapToObj(
                i ->
                    () -> {
                      GpuArrays.sort(arrays[i]);
                      return Stopwatch.requireGpu();
                    })
            .toList();
    System.out.println("threads,ms_per_sort");
    for (String threads : List.of(args).subList(1, args.length)) {
      ExecutorService pool = Executors.newFixedThreadPool(Integer.parseInt(threads));
      try {
        double millis = Stopwatch.medianMillis(refill, () -> runAll(pool, sorts));
        System.out.printf(Locale.ROOT, "%s,%.3f%n", threads, millis / ARRAYS);
      } finally {
        pool.shutdown();
      }
    }
  }

  private static void runAll(ExecutorService pool, List<Callable<Object>> sorts) {
    try {
      for (Future<Object> sort : pool.invokeAll(sorts)) {
        sort.get();
      }
    } catch (InterruptedException | ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }
}
