import dev.offload.Gpu;
import dev.offload.GpuArrays;
import dev.offload.GpuDevice;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Sorts the same random ints with the JDK and with Offload. Usage: SortDemo [COUNT] */
public final class SortDemo {
  private SortDemo() {}

  public static void main(String[] args) {
    if (args.length > 1 || (args.length == 1 && !args[0].matches("\\d{1,9}"))) {
      System.err.println("usage: demo [COUNT], a number of up to nine digits");
      System.exit(2);
    }
    boolean hasGpu = Gpu.warmUp();
    for (GpuDevice device : Gpu.devices()) {
      System.out.println("GPU " + device);
    }
    if (!hasGpu) {
      System.out.println("No usable GPU here, so the JVM does the work.");
    }
    int count = args.length == 1 ? Integer.parseInt(args[0]) : hasGpu ? 50_000_000 : 10_000_000;
    System.out.printf("Sorting %,d random ints on Java %s%n", count, Runtime.version());
    int[] keys = new SplittableRandom(1).ints(count).toArray();

    for (int round = 0; round < 20; round++) {
      Arrays.sort(Arrays.copyOf(keys, Math.min(count, 100_000))); // Lets the JIT compile it.
    }
    int[] expected = keys.clone();
    double jdkMs = millis(() -> Arrays.sort(expected));
    System.out.printf("  Arrays.sort             %9.1f ms%n", jdkMs);

    // The first call also fills the memory pools.
    for (String call : new String[] {"first", "again"}) {
      int[] actual = keys.clone();
      double ms = millis(() -> GpuArrays.sort(actual));
      if (!Arrays.equals(expected, actual)) {
        throw new AssertionError("the results differ");
      }
      boolean onGpu = Gpu.lastDecision().orElseThrow().ranOnGpu();
      System.out.printf(
          "  GpuArrays.sort, %s   %9.1f ms  %s%n",
          call, ms, onGpu ? "on the GPU, %.0f x as fast".formatted(jdkMs / ms) : "on the JVM");
    }
    System.out.println("The results are equal. The last " + Gpu.lastDecision().orElseThrow());
  }

  private static double millis(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (double) (System.nanoTime() - start) / 1e6;
  }
}
