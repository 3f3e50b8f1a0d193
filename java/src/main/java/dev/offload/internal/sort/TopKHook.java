package dev.offload.internal.sort;

import dev.offload.GpuException;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.config.Log;
import dev.offload.internal.config.UnknownJdkException;
import java.lang.invoke.MethodHandles.Lookup;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.BaseStream;
import org.jspecify.annotations.Nullable;

/**
 * Where the agent's hook hands over the objects that a stream is about to sort. Only the bridge
 * refers to this object, so the application cannot reach its access to the JDK.
 */
public final class TopKHook implements BiFunction<Object, Object[], @Nullable Object> {
  /** Of the warning that it is not hooked. */
  public static final String SUBJECT = "sorted().limit() is";

  /** Null while the hook is off. */
  private volatile @Nullable Lookup inJdk;

  private volatile @Nullable TopKSelfTest stages;
  private volatile @Nullable TopKSelfTest sinks;

  public void open(Lookup inJdk) {
    this.inJdk = inJdk;
  }

  /**
   * If the stream wants only its first few elements, puts those in their places. The rest is never
   * read, but keeps its length, so that a parallel stream splits where the JDK's does.
   *
   * @param sorter the stage of a parallel stream, or the sink of a sequential one
   * @param arguments the stream's own array or list, the comparator, and the count of elements
   * @return null if the JDK is to sort, or a throwable that the application must get, or else true.
   *     The bridge drops whatever is thrown.
   */
  @Override
  public @Nullable Object apply(Object sorter, Object[] arguments) {
    Call call = Call.ofThisThread();
    int count = (Integer) arguments[2];
    if (call.inProgress) {
      return arguments[1] instanceof TopKSelfTest.Probe probe
          ? probe.take(sorter, arguments[0], count)
          : null;
    }
    call.inProgress = true;
    ComparatorSort sort = null;
    try {
      boolean parallel = sorter instanceof BaseStream;
      int most = ComparatorSorts.mostToSelect(count, parallel);
      Slices slices = most == 0 ? null : slices(parallel);
      int wanted = slices == null ? 0 : slices.wantedOf(sorter, most);
      if (wanted > 0) {
        Object[] elements =
            arguments[0] instanceof List<?> list ? list.toArray() : (Object[]) arguments[0];
        sort =
            ComparatorSort.ofFirst(wanted, elements, count, (Comparator<?>) arguments[1], parallel);
        ComparatorSorts.consider(sort, call);
      }
    } catch (ThreadDeath stop) {
      return stop;
    } catch (Throwable e) {
      if (e instanceof GpuException || (sort != null && sort.insideJdk)) {
        return e;
      }
      SortHook.warnOnce(e);
    } finally {
      call.inProgress = false;
    }
    return sort != null && sort.done ? handBack(sort, arguments[0]) : null;
  }

  @SuppressWarnings("unchecked")
  private static Object handBack(ComparatorSort sort, Object gathered) {
    try {
      if (gathered instanceof List<?> list) {
        for (int i = 0; i < sort.wanted; i++) {
          ((List<Object>) list).set(i, sort.elements[i]);
        }
      }
      return true;
    } catch (Throwable e) {
      return e; // The list may have lost elements, and must not be sorted.
    }
  }

  private @Nullable Slices slices(boolean parallel) {
    TopKSelfTest known = parallel ? stages : sinks;
    TopKSelfTest test = known != null || inJdk == null ? known : findSlices(parallel);
    return test != null && test.passes() ? test.slices() : null;
  }

  private synchronized @Nullable TopKSelfTest findSlices(boolean parallel) {
    Lookup lookup = inJdk;
    try {
      if (lookup != null && parallel && stages == null) {
        stages = new TopKSelfTest(Slices.ofStages(lookup), true);
      } else if (lookup != null && !parallel && sinks == null) {
        sinks = new TopKSelfTest(Slices.ofSinks(lookup), false);
      }
    } catch (ReflectiveOperationException e) {
      inJdk = null;
      Log.warnWithoutLogger(new UnknownJdkException(e.toString()).warning(SUBJECT));
    }
    return parallel ? stages : sinks;
  }
}
