package app;

import dev.offload.GpuArrays;
import java.util.Arrays;

/**
 * Two kernels for a profiler to measure: the first loads neighbouring floats, and the second every
 * eighth. Run it with {@code -Dgpu.enforce=elementwise}.
 */
public final class Strides {
  private static final int COUNT = 1 << 20;

  private Strides() {}

  public static void main(String[] args) {
    float[] from = new float[8 * COUNT];
    for (int i = 0; i < from.length; i++) {
      from[i] = (float) i;
    }
    float[] to = new float[COUNT];
    unitStride(from, to);
    System.out.println(Arrays.hashCode(to));
    strideOfEight(from, to);
    System.out.println(Arrays.hashCode(to));
  }

  private static void unitStride(float[] from, float[] to) {
    GpuArrays.forEach(COUNT, i -> to[i] = from[i]);
  }

  private static void strideOfEight(float[] from, float[] to) {
    GpuArrays.forEach(COUNT, i -> to[i] = from[8 * i]);
  }
}
