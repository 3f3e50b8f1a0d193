package dev.offload.internal.sort;

import static java.util.Objects.requireNonNull;

import dev.offload.DeviceArray;
import dev.offload.Order;
import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.CallCounts;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.NativeArrays;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Problem;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Mode;
import dev.offload.internal.config.Settings;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.memory.ArrayCopies;
import dev.offload.internal.memory.Holds;
import dev.offload.internal.report.Span;
import org.jspecify.annotations.Nullable;

/**
 * Sorts and selects in {@link DeviceArray}s where they lie. Otherwise a job takes their mirrors, as
 * any heap arrays, which the GPU may still take in pieces.
 */
public abstract class ResidentSort extends Job {
  private final ArrayCopies array;

  /** The values or the permutation. */
  private final @Nullable ArrayCopies other;

  private ResidentSort(
      Operation operation, ArrayCopies array, @Nullable ArrayCopies other, Order order) {
    super(operation, array.type, array, 0, array.length, order);
    this.array = array;
    this.other = other;
  }

  public static void sort(ArrayCopies array, int from, int to, Order order) {
    Arguments.checkRange(array.length, from, to);
    ResidentSort job =
        new ResidentSort(Operation.SORT, array, null, order) {
          @Override
          public void runOnJvm() {
            array.withMirror(mirror -> Router.run(new ArraySort(type, mirror, from, count, order)));
          }
        };
    job.setKeys(array.type, array, from, to - from);
    job.run();
  }

  public static void argsort(ArrayCopies array, ArrayCopies permutation, Order order) {
    Arguments.checkParallel(array, array.length, "permutation", permutation, permutation.length);
    new ResidentSort(Operation.ARGSORT, array, permutation, order) {
      @Override
      public void runOnJvm() {
        permutation.write(Argsort.run(array.forReading(), new int[count], order), 0, 0, count);
      }
    }.run();
  }

  public static void sortPairs(ArrayCopies array, ArrayCopies payload, Order order) {
    Arguments.checkParallel(array, array.length, "values", payload, payload.length);
    ResidentSort job =
        new ResidentSort(Operation.SORT_PAIRS, array, payload, order) {
          @Override
          public void runOnJvm() {
            array.withMirror(
                first -> payload.withMirror(second -> PairSort.run(first, second, order)));
          }
        };
    job.valueDescriptor = payload.type.descriptor;
    job.run();
  }

  public static Object topK(ArrayCopies array, int k, Order order) {
    Arguments.checkK(k, array.length, array.length);
    return new ResidentSort(Operation.TOP_K, array, null, order) {
      @Override
      public void runOnJvm() {
        result = Selection.topK(array.forReading(), k, order);
      }
    }.select(k);
  }

  public static Object topK(ArrayCopies array, int k, int[] indices, Order order) {
    Arguments.checkK(k, array.length, array.length);
    Arguments.checkIndices(array, k, indices);
    ResidentSort job =
        new ResidentSort(Operation.TOP_K, array, null, order) {
          @Override
          public void runOnJvm() {
            result = IndexedTopK.run(array.forReading(), k, indices, order);
          }
        };
    job.values = indices;
    job.valueDescriptor = ElementType.INT.descriptor;
    return job.select(k);
  }

  public static Object select(ArrayCopies array, int[] ks) {
    Arguments.checkRanks(ks, array.length);
    ResidentSort job =
        new ResidentSort(Operation.SELECT, array, null, Order.ASCENDING) {
          @Override
          public void runOnJvm() {
            result = Selection.select(array.forReading(), ks);
          }
        };
    job.positions = ks;
    return job.select(ks.length);
  }

  final Object select(int wanted) {
    parts = wanted;
    result = type.newArray(wanted);
    run();
    return requireNonNull(result);
  }

  final void run() {
    array.checkOpen();
    if (other != null) {
      other.checkOpen();
    }
    if (count == 0 || (result != null && parts == 0)) {
      Call.ofThisThread().pass(operation, count, Reason.TOO_SMALL);
    } else if (!belongsOnDevice() || !runOnDevice()) {
      runOnJvm();
    }
  }

  private boolean belongsOnDevice() {
    Settings settings = Settings.CURRENT;
    if (!settings.usesCostModel(Feature.SORT)) {
      return settings.mode(Feature.SORT) != Mode.OFF && count >= settings.threshold;
    }
    int least =
        operation == Operation.TOP_K
            ? Tuning.LEAST_TOP_K_TO_LEAVE_THE_MIRROR
            : Tuning.LEAST_TO_LEAVE_THE_MIRROR;
    return !array.isMirrored()
        || (other != null && !other.isMirrored())
        || count >= Math.max(least, array.length / Tuning.SMALLEST_PART_TO_SEND);
  }

  private boolean runOnDevice() {
    Call call = Call.ofThisThread();
    try (Span span = Router.begin(call, operation, count)) {
      try (Holds holds = new Holds()) {
        holds.add(array, operation == Operation.SORT || operation == Operation.SORT_PAIRS);
        if (other != null) {
          holds.add(other, true);
        }
        if (!holds.acquire()) {
          return false;
        }
        call.clearGpuWork();
        done = NativeArrays.sort(this, holds.addressOf(array), holds.addressOf(other), call);
        holds.succeeded = done;
      }
      CallCounts.addBytes(call);
      if (done) {
        call.problem = "the array is on the GPU already";
        Router.end(call, span, operation, count, whyOnDevice());
      } else {
        // The call's one decision is that of the next try.
        Problem trouble = Engine.trouble(call);
        if (span != null) {
          span.endUndecided(trouble);
        }
      }
      return done;
    }
  }

  private static Reason whyOnDevice() {
    if (Settings.CURRENT.mode(Feature.SORT) == Mode.ENFORCED) {
      return Reason.ENFORCED;
    }
    return Settings.CURRENT.threshold < 0 ? Reason.FASTER : Reason.ABOVE_THRESHOLD;
  }
}
