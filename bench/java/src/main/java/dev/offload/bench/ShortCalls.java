package dev.offload.bench;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Times a loop of calls that do next to nothing to 1 MB, so that under {@code gpu.enforce} the time
 * is what a call itself costs. Usage: {@code ShortCalls CALLS}
 */
public final class ShortCalls {
  private static final int LENGTH = 1 << 18;

  private ShortCalls() {}

  public static void main(String[] arguments) {
    int calls = Integer.parseInt(arguments[0]);
    int[] counts = new int[LENGTH];
    raise(counts, calls);
    double millis =
        Stopwatch.medianMillis(() -> Arrays.fill(counts, 0), () -> raise(counts, calls));
    // Only the agent brings that class.
    if (ShortCalls.class.getResource("/dev/offload/Gpu.class") != null) {
      Stopwatch.requireGpu();
    }
    System.out.printf(
        Locale.ROOT,
        "short checksum=%s call_us=%.1f%n",
        Arrays.hashCode(counts),
        1000 * millis / calls);
  }

  private static void raise(int[] counts, int calls) {
    for (int call = 0; call < calls; call++) {
      IntStream.range(0, counts.length).parallel().forEach(i -> counts[i] += i);
    }
  }
}
