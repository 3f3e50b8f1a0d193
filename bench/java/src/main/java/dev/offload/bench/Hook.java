package dev.offload.bench;

import dev.offload.Gpu;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.function.DoubleSupplier;

/** The agent's hook, as the thread that made this sees it. */
final class Hook {
  private final Object call;
  private final Field inProgress;

  /** Exits unless sorts are hooked and the GPU is ready. */
  static void require(String usage) {
    Arrays.sort(new int[1000]);
    if (Gpu.lastDecision().isEmpty() || !Gpu.warmUp()) {
      System.err.println(
          "usage: -javaagent:offload.jar -Dgpu.enable=sort " + usage + ", on a host with a GPU");
      System.exit(2);
    }
  }

  Hook() throws ReflectiveOperationException {
    Class<?> callClass = Class.forName("dev.offload.internal.bridge.Call");
    Method ofThisThread = callClass.getDeclaredMethod("ofThisThread");
    ofThisThread.setAccessible(true);
    call = ofThisThread.invoke(null);
    inProgress = callClass.getDeclaredField("inProgress");
    inProgress.setAccessible(true);
  }

  /**
   * Times the JDK's own sorts, by raising the guard that a fall-back raises. They then run the same
   * compiled code as the hooked ones, which another JVM's would not, but still pay for the guard's
   * thread-local look-up.
   */
  double bypassed(DoubleSupplier timing) {
    try {
      inProgress.setBoolean(call, true);
      double nanos = timing.getAsDouble();
      inProgress.setBoolean(call, false);
      return nanos;
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
