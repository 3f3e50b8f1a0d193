package dev.offload.bench;

import dev.offload.GpuArrays;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.Consumer;

/** A second copy of the library, under {@code gpu.enforce}, so that one JVM can time both modes. */
final class EnforcedCopy {
  private final Class<?> gpuArrays;
  private final Method lastDecision;

  /** The application's own copy must have read its settings already. */
  EnforcedCopy() throws ReflectiveOperationException {
    URL jar = GpuArrays.class.getProtectionDomain().getCodeSource().getLocation();
    ClassLoader loader = new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader());
    gpuArrays = loader.loadClass("dev.offload.GpuArrays");
    Class<?> gpu = loader.loadClass("dev.offload.Gpu");
    lastDecision = gpu.getMethod("lastDecision");
    System.setProperty("gpu.enforce", "sort");
    gpu.getMethod("warmUp").invoke(null);
    System.clearProperty("gpu.enforce");
  }

  Consumer<Object> sort(KeyType type) throws ReflectiveOperationException {
    Method sort = gpuArrays.getMethod("sort", type.arrayClass);
    return array -> {
      try {
        sort.invoke(null, array);
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException(e);
      }
    };
  }

  void checkThatGpuRan() throws ReflectiveOperationException {
    String decision = String.valueOf(lastDecision.invoke(null));
    if (!decision.contains("(enforced)")) {
      throw new IllegalStateException(decision);
    }
  }
}
