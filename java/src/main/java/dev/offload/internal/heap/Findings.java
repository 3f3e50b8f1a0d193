package dev.offload.internal.heap;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a survey has met that the native library must deal with. Each is a pair of numbers. */
final class Findings {
  /** Two shapes in which one object with an identity has been met. */
  private final Set<Long> conflicts = ConcurrentHashMap.newKeySet();

  /** Of a known object, and a shape. */
  private final Set<Long> meetings = ConcurrentHashMap.newKeySet();

  // Guarded by this.
  private final List<Target> misfitTargets = new ArrayList<>();
  private final List<@Nullable Object> misfits = new ArrayList<>();

  volatile boolean hasMisfit;

  private static long pair(int first, int second) {
    return (long) first << Integer.SIZE | second;
  }

  void noteConflict(Shape one, Shape other) {
    conflicts.add(pair(one.id, other.id));
  }

  void noteMeeting(int known, Shape shape) {
    meetings.add(pair(known, shape.id));
  }

  boolean hasMet(int known, Shape shape) {
    return meetings.contains(pair(known, shape.id));
  }

  /** Keeps one example of each class at each target. */
  synchronized void noteMisfit(Target target, @Nullable Object object) {
    for (int index = 0; index < misfits.size(); index++) {
      if (misfitTargets.get(index) == target && classOf(misfits.get(index)) == classOf(object)) {
        return;
      }
    }
    misfitTargets.add(target);
    misfits.add(object);
    hasMisfit = true;
  }

  private static @Nullable Class<?> classOf(@Nullable Object object) {
    return object == null ? null : object.getClass();
  }

  long[] conflicts() {
    return inOrder(conflicts);
  }

  long[] meetings() {
    return inOrder(meetings);
  }

  synchronized long[] misfitTargets() {
    long[] ids = new long[misfitTargets.size()];
    for (int index = 0; index < ids.length; index++) {
      ids[index] = misfitTargets.get(index).id;
    }
    return ids;
  }

  synchronized @Nullable Object misfit(int index) {
    return misfits.get(index);
  }

  private static long[] inOrder(Set<Long> pairs) {
    long[] all = new long[pairs.size()];
    int next = 0;
    for (long pair : new TreeSet<>(pairs)) {
      all[next++] = pair;
    }
    return all;
  }
}
