package dev.offload.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.ThreadMXBean;
import dev.offload.Gpu;
import dev.offload.GpuArrays;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/**
 * Shows the memory that one sort of ints takes above the CUDA context, and what is left 30 seconds
 * later. Usage, on an otherwise idle GPU: {@code java -Dgpu.enforce=sort ... MemoryUse SIZE}
 */
public final class MemoryUse {
  private MemoryUse() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    int[] keys = new SplittableRandom(1).ints((long) Double.parseDouble(args[0])).toArray();
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    GpuArrays.sort(new int[1]);
    long hostBefore = residentMib();
    long deviceBefore = deviceMib();

    long heapBefore = threads.getCurrentThreadAllocatedBytes();
    GpuArrays.sort(keys);
    long heap = threads.getCurrentThreadAllocatedBytes() - heapBefore;
    long sortEnded = System.nanoTime();

    System.out.println(Gpu.lastDecision().orElseThrow());
    System.out.printf("keys %d MiB, Java heap %d bytes%n", (4L * keys.length) >> 20, heap);
    for (long seconds : new long[] {0, 30}) {
      Thread.sleep(Math.max(0, 1000 * seconds - (System.nanoTime() - sortEnded) / 1_000_000));
      System.out.printf(
          "after %d s: host %+d MiB, device %+d MiB%n",
          seconds, residentMib() - hostBefore, deviceMib() - deviceBefore);
    }
  }

  private static long residentMib() throws IOException {
    String pages = Files.readString(Path.of("/proc/self/statm")).split(" ", -1)[1];
    return (Long.parseLong(pages) * 4096) >> 20;
  }

  private static long deviceMib() throws IOException {
    Process query =
        new ProcessBuilder(
                "nvidia-smi", "--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits")
            .start();
    return Long.parseLong(new String(query.getInputStream().readAllBytes(), UTF_8).strip());
  }
}
