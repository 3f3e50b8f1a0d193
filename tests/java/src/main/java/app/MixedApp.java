package app;

import dev.offload.Gpu;
import dev.offload.GpuArrays;
import java.util.Arrays;

/** Sorts two sizes both ways, and prints the module and the decisions that the API shows it. */
public final class MixedApp {
  private MixedApp() {}

  public static void main(String[] args) {
    StringBuilder seen = new StringBuilder(String.valueOf(Gpu.class.getModule().getName()));
    for (int size : new int[] {2000, 6000}) {
      GpuArrays.sort(new int[size]);
      seen.append(' ').append(Gpu.lastDecision().orElseThrow().elements());
      Arrays.sort(new int[size + 1]);
      seen.append(' ').append(Gpu.lastDecision().orElseThrow().elements());
    }
    System.out.println(seen);
  }
}
