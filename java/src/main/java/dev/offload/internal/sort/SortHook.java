package dev.offload.internal.sort;

import dev.offload.GpuException;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.config.Log;
import dev.offload.internal.config.Settings;
import java.util.function.BiFunction;

/** Where the agent's hook hands over a sort. It implements an interface that java.base can see. */
public final class SortHook implements BiFunction<Object, int[], Object> {
  /** Set by the agent before the application starts, if {@code Arrays.sort} leads here. */
  public static boolean installed;

  private static boolean warned;

  /**
   * Takes a valid range of at least {@link Settings#smallestConsidered} elements.
   *
   * @param array of primitives; or the objects' array, their comparator, and the JDK's parallel
   *     task
   * @param arguments the parallelism as the JDK passes it (0 from {@code sort}), from and to
   * @return whether the range is sorted, or else a throwable that the application must get. The
   *     bridge drops whatever is thrown.
   */
  @Override
  public Object apply(Object array, int[] arguments) {
    return trySort(array, arguments[0], arguments[1], arguments[2]);
  }

  private Object trySort(Object array, int parallelism, int from, int to) {
    Call call = Call.ofThisThread();
    if (call.inProgress) {
      return false; // A fall-back, or a sort by code that Offload itself has called.
    }
    call.inProgress = true;
    ArraySort job = null;
    ComparatorSort ofObjects = null;
    try {
      if (array instanceof Object[] parts) {
        ofObjects = ComparatorSort.of(parts, from, to);
        ComparatorSorts.consider(ofObjects, call);
        return ofObjects.done;
      }
      ElementType type = ElementType.ofArray(array);
      if (Streak.pass(call, type, to - from, parallelism)) {
        return false;
      }
      job = ArraySort.borrow(call, type, array, from, to - from, parallelism);
      Router.consider(job, call, false);
      return job.giveBack(call);
    } catch (ThreadDeath stop) {
      return stop;
    } catch (Throwable e) {
      if (e instanceof GpuException
          || (job != null && job.insideJdk)
          || (ofObjects != null && ofObjects.insideJdk)) {
        return e;
      }
      warnOnce(e);
      return (job != null && job.done) || (ofObjects != null && ofObjects.done);
    } finally {
      call.inProgress = false;
    }
  }

  static void warnOnce(Throwable e) {
    // A lack of stack or heap is the application's affair, and passes.
    if (!warned && !(e instanceof VirtualMachineError)) {
      Log.warnWithoutLogger("the hook failed, and left a sort to the JDK: " + e);
      warned = true;
    }
  }
}
