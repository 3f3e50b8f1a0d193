package dev.offload.internal.report;

import dev.offload.GpuException;
import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Verdict;
import dev.offload.internal.config.Settings;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What {@code gpu.require} makes of a decision. */
public final class Requirement {
  private Requirement() {}

  /**
   * Returns what the program must get for the thread's last call, or null if that will do.
   *
   * @param refusalOfStep why a kernel lacks one of its steps
   */
  public static @Nullable GpuException breachBy(Call thread, @Nullable String refusalOfStep) {
    Verdict verdict = Objects.requireNonNull(thread.verdict());
    boolean isMet = verdict.ranOnGpu() || isExcused(verdict.reason());
    if (isMet && refusalOfStep == null) {
      return null;
    }
    String failure =
        "gpu.require: %s at %s could not use the GPU"
            .formatted(verdict.operation(), CallSite.find());
    return isMet && refusalOfStep != null
        ? new GpuException(failure + " for all its steps", Reason.UNTRANSLATABLE, refusalOfStep)
        : new GpuException(failure, verdict.reason(), verdict.detail());
  }

  private static boolean isExcused(Reason reason) {
    return switch (reason) {
      case TOO_SMALL, BELOW_THRESHOLD, EXPLAINED, VERIFIED, SHUTTING_DOWN -> true;
      case UNTRANSLATABLE, TRAP, NO_LIBRARY, UNSUPPORTED_PLATFORM -> false;
      // Under gpu.explain only the code is judged, on a machine that may have no GPU.
      default -> Settings.CURRENT.explain;
    };
  }
}
