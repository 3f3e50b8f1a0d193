package app;

import dev.offload.GpuKernel;

/** Two kernels that need local memory: one has too few registers, and one indexes an array. */
public final class Spills {
  private static final String SOURCE =
      """
      extern "C" __global__ void __launch_bounds__(1024, 2) spilling(float* a, int n) {
        float t[40];
        for (int i = 0; i < 40; ++i) t[i] = a[i * n];
        for (int j = 0; j < n; ++j) {
      #pragma unroll
          for (int i = 0; i < 40; ++i) t[i] = t[i] * t[(i + 1) % 40] + a[j];
        }
        for (int i = 0; i < 40; ++i) a[i * n] = t[i];
      }
      extern "C" __global__ void indexing(float* a, int n) {
        float t[64] = {};
        for (int i = 0; i < n; ++i) t[i % 64] += a[i];
        a[0] = t[n];
      }""";

  private Spills() {}

  public static void main(String[] args) {
    for (String name : new String[] {"spilling", "indexing"}) {
      try (GpuKernel kernel = GpuKernel.compile(SOURCE, name)) {
        kernel.launch(1, new float[1000], 10);
      }
    }
  }
}
