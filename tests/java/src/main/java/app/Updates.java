package app;

import dev.offload.DeviceArray;
import dev.offload.GpuArrays;
import dev.offload.GpuKernel;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Changes arrays in place on several threads, and prints their checksums. A kernel that ran twice
 * would change them.
 */
public final class Updates {
  private static final int COUNT = 100_000;

  private static final String TRIPLE =
      """
      extern "C" __global__ void triple(int* a, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) a[i] *= 3;
      }""";

  private Updates() {}

  public static void main(String[] args) {
    try (GpuKernel triple = GpuKernel.compile(TRIPLE, "triple")) {
      List<CompletableFuture<String>> threads =
          IntStream.range(0, 3)
              .mapToObj(
                  seed ->
                      CompletableFuture.supplyAsync(
                          () -> update(seed, triple), work -> new Thread(work).start()))
              .toList();
      threads.forEach(thread -> System.out.println(thread.join()));
    }
  }

  private static String update(int seed, GpuKernel triple) {
    int[] heap = new SplittableRandom(seed).ints(COUNT, 0, 1_000_000).toArray();
    try (DeviceArray.OfInt resident = DeviceArray.of(heap)) {
      for (int round = 0; round < 4; round++) {
        onHeap(heap);
        onDevice(resident);
        triple.launch(COUNT, heap, COUNT);
        GpuArrays.sort(heap);
      }
      return "checksums " + Arrays.hashCode(heap) + " " + Arrays.hashCode(resident.toArray());
    }
  }

  private static void onHeap(int[] a) {
    GpuArrays.forEach(COUNT, i -> a[i] += 1);
  }

  private static void onDevice(DeviceArray.OfInt a) {
    GpuArrays.forEach(COUNT, i -> a.set(i, a.get(i) + 1));
  }
}
