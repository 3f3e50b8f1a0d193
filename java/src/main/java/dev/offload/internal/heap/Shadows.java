package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import dev.offload.internal.memory.JavaHeap;
import java.lang.reflect.Array;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Shallow copies that take a dry run's writes in place of the program's objects. Once the JVM has
 * run the call, each object should be like its shadow. Any number of threads may add to them.
 */
public final class Shadows {
  /**
   * @param from for an array, the elements that the call can touch; other threads may own the rest
   * @param isTotal whether updates are merged into it, in any order
   */
  private record Shadow(Object copy, int from, int to, boolean isTotal) {}

  private final IdentityHashMap<Object, Shadow> byObject = new IdentityHashMap<>();

  /** An adder's shadow shares its cells, so its sum is taken before the JVM adds to those. */
  private final IdentityHashMap<Object, Object> sumsOfAdders = new IdentityHashMap<>();

  private boolean divertsSurvey;
  private boolean lacksRoom;

  // The native library calls these two.

  synchronized void divert(Survey survey) {
    divertsSurvey = true;
    survey.shadows = this;
  }

  synchronized Object add(Object object, long start, long bytes, boolean isTotal) {
    Class<?> type = object.getClass();
    if (!type.isArray() || isTotal || object instanceof Object[]) {
      return shadow(object, 0, type.isArray() ? Array.getLength(object) : 0, isTotal);
    }
    int width = RAW.arrayIndexScale(type);
    long end = Math.min((start + bytes) / width, Array.getLength(object));
    return shadow(object, (int) (start / width), (int) end, false);
  }

  synchronized Object of(Object object) {
    return shadow(object, 0, object.getClass().isArray() ? Array.getLength(object) : 0, false);
  }

  private Object shadow(Object object, int from, int to, boolean isTotal) {
    Shadow shadow = byObject.get(object);
    if (shadow == null) {
      boolean lacked = lacksRoom;
      lacksRoom = true; // The native library drops the error.
      shadow = new Shadow(copyOf(object, from, to), from, to, isTotal);
      byObject.put(object, shadow);
      lacksRoom = lacked;
    }
    return shadow.copy();
  }

  @SuppressWarnings("SuspiciousSystemArraycopy")
  private static Object copyOf(Object object, int from, int to) {
    Class<?> type = object.getClass();
    if (!type.isArray()) {
      return Fields.copyOf(object);
    }
    int length = Array.getLength(object);
    if ((long) length * RAW.arrayIndexScale(type) > JavaHeap.freeBytes() / 2) {
      throw new OutOfMemoryError("a shadow would nearly fill the heap");
    }
    Object copy = Array.newInstance(type.componentType(), length);
    System.arraycopy(object, from, copy, from, to - from);
    return copy;
  }

  /** Whether the kernel has any code that writes to the heap. */
  public synchronized boolean mayHaveWrites() {
    return divertsSurvey || !byObject.isEmpty();
  }

  /** Follows the dry run, and precedes the JVM's. Returns false if some write has been lost. */
  public synchronized boolean seal() {
    byObject.forEach(
        (object, shadow) -> {
          Object sum = Difference.sumOfAdder(shadow.copy());
          if (sum != null) {
            sumsOfAdders.put(object, sum);
          }
        });
    return !lacksRoom;
  }

  /** Returns the first, in words, or null. */
  public synchronized @Nullable String difference(boolean isRegrouped) {
    Difference exactly = new Difference(isRegrouped);
    Difference roughly = new Difference(true);
    for (Map.Entry<Object, Shadow> entry : byObject.entrySet()) {
      Object object = entry.getKey();
      Shadow shadow = entry.getValue();
      Difference search = shadow.isTotal() ? roughly : exactly;
      Object sum = sumsOfAdders.get(object);
      String found =
          sum != null
              ? search.between("an adder", sum, Difference.sumOfAdder(object))
              : search.inside(shadow.copy(), object, shadow.from(), shadow.to());
      if (found != null) {
        return found;
      }
    }
    return null;
  }
}
