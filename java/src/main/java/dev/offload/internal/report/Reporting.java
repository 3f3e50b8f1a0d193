package dev.offload.internal.report;

import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Settings;
import org.jspecify.annotations.Nullable;

/**
 * The routers' way to {@link Reports}, which stays unloaded until something wants a report. A
 * report that finds no stack or heap is dropped, since its call may have needed neither.
 */
public final class Reporting {
  private Reporting() {}

  /** Returns whether the settings ask for the feature's decisions, and if so opens the files. */
  public static boolean isSetFor(Feature feature) {
    Settings settings = Settings.CURRENT;
    boolean set = settings.reports() || (settings.explain && feature != Feature.SORT);
    if (set) {
      Reports unused = Reports.CURRENT;
    }
    return set;
  }

  /** Returns null if the report is dropped. The native library is to be given {@code call}. */
  public static @Nullable Span begin(Call call, Operation operation, long count) {
    return begin(call, operation, count, null);
  }

  /** For a small call, which a profile may know by its function, without a walk of the stack. */
  public static @Nullable Span begin(
      Call call, Operation operation, long count, @Nullable Object function) {
    try {
      return Reports.CURRENT.begin(call, operation, count, function);
    } catch (VirtualMachineError | NoClassDefFoundError | BootstrapMethodError e) {
      call.profileId = 0;
      return null;
    }
  }

  /** Reports the thread's last decision. A sort has no {@code lambdas}. */
  public static void end(Span span, Call thread, @Nullable Outcome lambdas) {
    try {
      Reports.CURRENT.end(span, thread, lambdas);
    } catch (VirtualMachineError | NoClassDefFoundError | BootstrapMethodError e) {
      // The call's work is done, and must not seem to have failed.
    }
  }
}
