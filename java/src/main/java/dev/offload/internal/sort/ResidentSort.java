package dev.offload.internal.sort;

import dev.offload.DeviceArray;
import dev.offload.Order;
import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.CallCounts;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeArrays;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Mode;
import dev.offload.internal.config.Settings;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.memory.ArrayCopies;
import dev.offload.internal.report.Span;

/** Sorts a range of a {@link DeviceArray} where it lies. */
public final class ResidentSort {
  private ResidentSort() {}

  public static void sort(ArrayCopies array, int from, int to, Order order) {
    Arguments.checkRange(array.length, from, to);
    array.checkOpen();
    int count = to - from;
    if (count == 0) {
      Call.ofThisThread().pass(Operation.SORT, 0, Reason.TOO_SMALL);
    } else if (!belongsOnDevice(array, count) || !sortOnDevice(array, from, count, order)) {
      sortMirror(array, from, count, order);
    }
  }

  /** As any heap array, which the GPU may still take in pieces. */
  private static void sortMirror(ArrayCopies array, int from, int count, Order order) {
    Object mirror = array.borrowMirror();
    try {
      Router.run(new ArraySort(array.type, mirror, from, count, order));
    } finally {
      array.giveBack();
    }
  }

  private static boolean belongsOnDevice(ArrayCopies array, int count) {
    Settings settings = Settings.CURRENT;
    if (!settings.usesCostModel(Feature.SORT)) {
      return settings.mode(Feature.SORT) != Mode.OFF && count >= settings.threshold;
    }
    return !array.isMirrored()
        || count
            >= Math.max(
                Tuning.LEAST_TO_LEAVE_THE_MIRROR, array.length / Tuning.SMALLEST_PART_TO_SEND);
  }

  private static boolean sortOnDevice(ArrayCopies array, int from, int count, Order order) {
    Call call = Call.ofThisThread();
    try (Span span = Router.begin(call, Operation.SORT, count)) {
      long address = array.acquire(true);
      if (address == 0) {
        return false;
      }
      boolean sorted = false;
      call.clearGpuWork();
      try {
        sorted =
            NativeArrays.sort(
                address, array.type.descriptor, from, count, order == Order.DESCENDING, call);
      } finally {
        array.release(true, sorted);
        CallCounts.addBytes(call);
      }
      if (sorted) {
        call.problem = "the array is on the GPU already";
        Router.end(call, span, Operation.SORT, count, whyOnDevice());
        return true;
      }
      // The call's one decision is that of the next try.
      Problem trouble = Engine.trouble(call);
      if (span != null) {
        span.endUndecided(trouble);
      }
      return false;
    }
  }

  private static Reason whyOnDevice() {
    if (Settings.CURRENT.mode(Feature.SORT) == Mode.ENFORCED) {
      return Reason.ENFORCED;
    }
    return Settings.CURRENT.threshold < 0 ? Reason.FASTER : Reason.ABOVE_THRESHOLD;
  }
}
