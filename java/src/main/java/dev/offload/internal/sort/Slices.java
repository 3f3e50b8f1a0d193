package dev.offload.internal.sort;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.VarHandle;

/**
 * Reads the {@code skip} and {@code limit} that directly follow a stream's {@code sorted}. A
 * parallel stream has them as stages, and a sequential one as sinks.
 */
final class Slices {
  private final Class<?> slice;
  private final VarHandle next;
  private final VarHandle skip;
  private final VarHandle limit;

  private Slices(Lookup inJdk, String link, String next, String slice, String skip, String limit)
      throws ReflectiveOperationException {
    Class<?> linkClass = Class.forName(link, false, null);
    Class<?> nextClass = linkClass.getDeclaredField(next).getType();
    this.slice = Class.forName(slice, false, null);
    this.next =
        MethodHandles.privateLookupIn(linkClass, inJdk).findVarHandle(linkClass, next, nextClass);
    this.skip = inJdk.findVarHandle(this.slice, skip, long.class);
    this.limit = inJdk.findVarHandle(this.slice, limit, long.class);
  }

  static Slices ofStages(Lookup inJdk) throws ReflectiveOperationException {
    return new Slices(
        inJdk,
        "java.util.stream.AbstractPipeline",
        "nextStage",
        "java.util.stream.SliceOps$1",
        "val$skip",
        "val$limit");
  }

  static Slices ofSinks(Lookup inJdk) throws ReflectiveOperationException {
    return new Slices(
        inJdk,
        "java.util.stream.Sink$ChainedReference",
        "downstream",
        "java.util.stream.SliceOps$1$1",
        "n",
        "m");
  }

  /** How many of the sorter's first elements the stream can use, or 0 if over {@code most}. */
  int wantedOf(Object sorter, int most) {
    int skipped = 0;
    for (Object step = next.get(sorter); slice.isInstance(step); step = next.get(step)) {
      long toSkip = (long) skip.get(step);
      long toPass = (long) limit.get(step); // With no limit, -1 or the greatest long.
      if (toSkip > most - skipped) {
        break;
      }
      skipped += (int) toSkip;
      if (toPass >= 0 && toPass <= most - skipped) {
        return skipped + (int) toPass;
      }
    }
    return 0;
  }
}
