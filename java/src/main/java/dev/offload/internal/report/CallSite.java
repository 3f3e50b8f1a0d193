package dev.offload.internal.report;

import dev.offload.DeviceArray;
import dev.offload.GpuArrays;
import dev.offload.GpuKernel;
import dev.offload.GpuReductions;
import java.lang.StackWalker.StackFrame;

/**
 * Finds the application's line that made the current thread's call. It has no static initialiser,
 * which a nearly full stack could break for good.
 */
final class CallSite {
  private CallSite() {}

  /** The first frame outside the JDK, above the method through which the call came in. */
  static String find() {
    return StackWalker.getInstance()
        .walk(frames -> frames.dropWhile(f -> !isEntry(f)).dropWhile(CallSite::relays).findFirst())
        .map(frame -> frame.getClassName() + "." + frame.getMethodName() + ":" + line(frame))
        .orElse("unknown");
  }

  private static boolean isEntry(StackFrame frame) {
    String name = outermostClass(frame);
    return isAmong(name, GpuArrays.class, GpuReductions.class, DeviceArray.class, GpuKernel.class)
        || name.equals("java.util.OffloadSortBridge")
        || name.equals("java.util.stream.OffloadTopKBridge")
        || name.equals("java.util.stream.OffloadStreamBridge");
  }

  /** These lie between the user's call and a sort or a transfer that is made on its behalf. */
  private static boolean relays(StackFrame frame) {
    String name = outermostClass(frame);
    return isOfJdk(name) || name.startsWith("dev.offload.internal.") || isEntry(frame);
  }

  static boolean isOfJdk(String className) {
    return className.startsWith("java.")
        || className.startsWith("jdk.")
        || className.startsWith("sun.");
  }

  private static boolean isAmong(String name, Class<?>... types) {
    for (Class<?> type : types) {
      if (type.getName().equals(name)) {
        return true;
      }
    }
    return false;
  }

  private static String outermostClass(StackFrame frame) {
    String name = frame.getClassName();
    int nested = name.indexOf('$');
    return nested < 0 ? name : name.substring(0, nested);
  }

  /** Zero for a class compiled without line numbers. */
  private static int line(StackFrame frame) {
    return Math.max(0, frame.getLineNumber());
  }
}
