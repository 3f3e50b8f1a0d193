package dev.offload.internal.sort;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.heap.Difference;
import dev.offload.internal.memory.Buffers;
import dev.offload.internal.memory.JavaHeap;
import dev.offload.internal.report.VerifiedSite;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** For {@code gpu.verify}: has the JVM do a job again that the GPU has done, and compares. */
final class SortCheck {
  private static final String[] NAMES = {"the keys", "the values", "the result"};

  /** The input, both sides' outputs, and the JVM's buffers. */
  private static final int MOST_BYTES_EACH = 64;

  private SortCheck() {}

  /** Returns the job's reason. */
  static Reason around(Supplier<Reason> route, Job job, Call call) {
    VerifiedSite site = VerifiedSite.of(job.operation, null);
    boolean hasRoom = JavaHeap.freeBytes() / MOST_BYTES_EACH > job.count;
    @Nullable Object[] before = site.isDue() && hasRoom ? copiesOf(job) : null;
    Reason reason = route.get();
    if (!Call.isOnGpu(reason)) {
      return reason;
    } else if (site.isDue() && !hasRoom) {
      site.noteNotComparable(VerifiedSite.NO_ROOM);
    }
    site.countCall();
    if (before == null) {
      return reason;
    }
    @Nullable Object[] ofGpu = copiesOf(job);
    job.done = false;
    if (job.result == null) {
      restore(job, job.keys, before[0]);
      restore(job, job.values, before[1]);
    }
    job.runOnJvm();
    job.done = true;
    @Nullable Object[] ofJvm = copiesOf(job);
    String difference = null;
    for (int part = 0; part < NAMES.length && difference == null; part++) {
      difference = new Difference(false).between(NAMES[part], ofGpu[part], ofJvm[part]);
    }
    return site.conclude(difference, call);
  }

  /** The same for objects, which the JDK sorts in place of the GPU's commit. */
  @SuppressWarnings("ReferenceEquality")
  static Reason commit(ComparatorSort sort, int[] order, Reason reason, Call call) {
    VerifiedSite site = VerifiedSite.of(sort.operation(), sort.comparator);
    boolean isDue = site.isDue() && sort.canRunOnJdk();
    site.countCall();
    if (!isDue) {
      sort.commit(order);
      return reason;
    }
    Object[] ofGpu = sort.pick(order);
    sort.runOnJdk();
    for (int place = 0; place < sort.wanted; place++) {
      if (ofGpu[place] != sort.elements[sort.from + place]) {
        return site.conclude(
            "place " + place + " has another object on the GPU; the comparator may be inconsistent",
            call);
      }
    }
    return site.conclude(null, call);
  }

  /** Of what the job writes, in the order of the names. */
  private static @Nullable Object[] copiesOf(Job job) {
    if (job.result == null) {
      return new @Nullable Object[] {copyOf(job, job.keys), copyOf(job, job.values), null};
    }
    Object indices = job.values == null ? null : wholeCopyOf(job.values);
    return new @Nullable Object[] {null, indices, wholeCopyOf(job.result)};
  }

  private static Object wholeCopyOf(Object array) {
    int length = Array.getLength(array);
    Object copy = Array.newInstance(array.getClass().componentType(), length);
    System.arraycopy(array, 0, copy, 0, length);
    return copy;
  }

  private static @Nullable Object copyOf(Job job, @Nullable Object column) {
    if (column instanceof Object[] rows) {
      Object[] copy = new Object[rows.length];
      for (int row = 0; row < rows.length; row++) {
        copy[row] = wholeCopyOf(rows[row]);
      }
      return copy;
    } else if (column == null) {
      return null;
    }
    Object copy =
        column instanceof Buffer
            ? job.type.newArray(job.count)
            : Array.newInstance(column.getClass().componentType(), job.count);
    Buffers.copy(column, job.from, copy, 0, job.count);
    return copy;
  }

  private static void restore(Job job, @Nullable Object column, @Nullable Object copy) {
    if (column instanceof Object[] rows && copy instanceof Object[] copies) {
      for (int row = 0; row < rows.length; row++) {
        System.arraycopy(copies[row], 0, rows[row], 0, Array.getLength(rows[row]));
      }
    } else if (column != null && copy != null) {
      Buffers.copy(copy, 0, column, job.from, job.count);
    }
  }
}
