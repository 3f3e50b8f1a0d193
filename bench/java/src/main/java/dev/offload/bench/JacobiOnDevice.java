package dev.offload.bench;

import dev.offload.DeviceArray;
import dev.offload.GpuArrays;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.Locale;

/**
 * Times the Jacobi workload on two {@link DeviceArray}s, from heap to heap, against the workload
 * itself on the JVM. Both times are the best of three, and the results must be equal.
 *
 * <p>Usage: {@code java -Dgpu.enable=elementwise ... JacobiOnDevice}, without the agent
 */
public final class JacobiOnDevice {
  private static final int RUNS = 3;

  /** The workload's class, which is neither public nor in a package. */
  private static final class Workload {
    private final Class<?> type;
    private final Object instance;

    Workload() throws Exception {
      URL[] path = {Workloads.CLASSES.toUri().toURL()};
      type = new URLClassLoader(path).loadClass("Jacobi");
      instance = open(type.getDeclaredConstructor(int.class)).newInstance(Workloads.scale());
    }

    Method method(String name) throws ReflectiveOperationException {
      return open(type.getMethod(name));
    }

    Object field(String name) throws ReflectiveOperationException {
      return open(type.getDeclaredField(name)).get(instance);
    }

    double[] flatGrid() throws ReflectiveOperationException {
      return Arrays.stream((double[][]) field("grid")).flatMapToDouble(Arrays::stream).toArray();
    }

    private static <T extends AccessibleObject> T open(T member) {
      member.setAccessible(true);
      return member;
    }
  }

  private JacobiOnDevice() {}

  static void diffuse(double[] start, double[] result, int n, int sweeps) {
    try (DeviceArray.OfDouble even = DeviceArray.of(start);
        DeviceArray.OfDouble odd = DeviceArray.of(start)) {
      for (int s = 0; s < sweeps; s++) {
        sweep(s % 2 == 0 ? even : odd, s % 2 == 0 ? odd : even, n);
      }
      (sweeps % 2 == 0 ? even : odd).copyTo(result);
    }
  }

  private static void sweep(DeviceArray.OfDouble from, DeviceArray.OfDouble to, int n) {
    GpuArrays.forEach(
        n,
        n * (n - 1),
        at -> {
          int column = at % n;
          if (column > 0 && column < n - 1) {
            to.set(
                at,
                0.25 * (from.get(at - n) + from.get(at + n) + from.get(at - 1) + from.get(at + 1)));
          }
        });
  }

  public static void main(String[] args) throws Exception {
    Workload workload = new Workload();
    int n = (Integer) workload.field("n");
    int sweeps = (Integer) workload.field("sweeps");
    workload.method("reset").invoke(workload.instance);
    double[] start = workload.flatGrid();
    double[] result = new double[start.length];

    Samples onDevice = new Samples();
    for (int run = 0; run < RUNS; run++) {
      long begin = System.nanoTime();
      diffuse(start, result, n, sweeps);
      onDevice.add((double) (System.nanoTime() - begin) / 1e6);
      Stopwatch.requireGpu();
    }
    Samples onJvm = new Samples();
    for (int run = 0; run < RUNS; run++) {
      workload.method("reset").invoke(workload.instance);
      long begin = System.nanoTime();
      workload.method("run").invoke(workload.instance);
      onJvm.add((double) (System.nanoTime() - begin) / 1e6);
    }
    if (!Arrays.equals(workload.flatGrid(), result)) {
      throw new IllegalStateException("the results differ");
    }
    System.out.println("n,sweeps,jvm_best_ms,device_best_ms,device_worst_ms,speedup");
    System.out.printf(
        Locale.ROOT,
        "%d,%d,%.1f,%.1f,%.1f,%.1f%n",
        n,
        sweeps,
        onJvm.quantile(0),
        onDevice.quantile(0),
        onDevice.quantile(1),
        onJvm.quantile(0) / onDevice.quantile(0));
  }
}
