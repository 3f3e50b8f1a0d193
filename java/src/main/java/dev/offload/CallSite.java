package dev.offload;

import java.lang.StackWalker.StackFrame;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the application's line that made the current thread's call. */
final class CallSite {
  private static final Set<String> ENTRIES =
      Set.of(
          GpuArrays.class.getName(),
          DeviceArray.class.getName(),
          GpuKernel.class.getName(),
          "java.util.DualPivotQuicksort",
          StreamBridge.NAME.replace('/', '.'));

  /** These lie between the user's call and a sort or a transfer that is made on its behalf. */
  private static final Set<String> RELAYS =
      Stream.of(
              StreamHook.class,
              StreamJob.class,
              LambdaRouter.class,
              NativeLambdas.class,
              Elementwise.class,
              Chunks.class,
              Fold.class,
              ResidentSort.class,
              KernelArgument.class)
          .map(Class::getName)
          .collect(Collectors.toSet());

  private CallSite() {}

  /** The first frame outside the JDK, above the method through which the call came in. */
  static String find() {
    return StackWalker.getInstance()
        .walk(frames -> frames.dropWhile(f -> !isEntry(f)).dropWhile(CallSite::relays).findFirst())
        .map(frame -> frame.getClassName() + "." + frame.getMethodName() + ":" + line(frame))
        .orElse("unknown");
  }

  private static boolean isEntry(StackFrame frame) {
    return ENTRIES.contains(outermostClass(frame));
  }

  private static boolean relays(StackFrame frame) {
    String name = outermostClass(frame);
    return ENTRIES.contains(name)
        || RELAYS.contains(name)
        || name.startsWith("java.")
        || name.startsWith("jdk.")
        || name.startsWith("sun.");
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
