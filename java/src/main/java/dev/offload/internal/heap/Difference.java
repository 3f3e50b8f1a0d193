package dev.offload.internal.heap;

import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.atomic.DoubleAccumulator;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Finds where what a GPU has made differs from what the JVM has. Each side makes its own objects,
 * so those are compared by their contents. NaNs are all alike.
 */
public final class Difference {
  // Of the largest magnitude, for sums whose terms each side may group in its own way.
  private static final double DOUBLE_TOLERANCE = 1e-6;
  private static final double FLOAT_TOLERANCE = 1e-2;

  private static final int MOST_REMEMBERED = 1 << 20;
  private static final int LONGEST_PATH = 12;
  private static final int LONGEST_TEXT = 80;

  /**
   * @param step from the parent: an index, or else words
   */
  private record Pair(
      @Nullable Pair parent, Object step, @Nullable Object gpu, @Nullable Object jvm) {}

  private final boolean isRegrouped;
  private final Deque<Pair> pending = new ArrayDeque<>();
  private final IdentityHashMap<Object, Object> seen = new IdentityHashMap<>();
  private @Nullable Pair found;

  /** With {@code isRegrouped}, floating-point numbers may differ by their rounding. */
  public Difference(boolean isRegrouped) {
    this.isRegrouped = isRegrouped;
  }

  /** Returns the first difference in words, or null. */
  public @Nullable String between(String name, @Nullable Object gpu, @Nullable Object jvm) {
    compare(new Pair(null, name, gpu, jvm));
    return finish();
  }

  /**
   * Whether correct code could give the difference that was found: it lies in a floating-point
   * number, or in a container of the program's, such as a heap of the best few elements.
   */
  public boolean mayBeOfGrouping() {
    boolean isOpen =
        found != null && (found.jvm() instanceof Double || found.jvm() instanceof Float);
    Pair root = found;
    while (root != null && root.parent() != null) {
      root = root.parent();
    }
    Object whole = root == null ? null : root.jvm();
    isOpen |= whole != null && (whole.getClass().isArray() || !isOfJdk(whole));
    return isRegrouped && isOpen;
  }

  /** The same for an object and its shadow, field by field, or for a range of two arrays. */
  @Nullable String inside(Object gpu, Object jvm, int from, int to) {
    Pair pair = new Pair(null, jvm.getClass(), gpu, jvm);
    if (jvm.getClass().isArray()) {
      compareElements(pair, gpu, jvm, from, to);
    } else {
      compareFields(pair, gpu, jvm);
    }
    return finish();
  }

  private @Nullable String finish() {
    comparePendingAbove(0);
    return found == null
        ? null
        : "%s is %s on the GPU and %s on the JVM"
            .formatted(pathOf(found), textOf(found.gpu()), textOf(found.jvm()));
  }

  private void comparePendingAbove(int left) {
    while (found == null && pending.size() > left) {
      compareContents(pending.pop());
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private void compare(Pair pair) {
    Object gpu = pair.gpu();
    Object jvm = pair.jvm();
    if (gpu == jvm || found != null) {
      return;
    } else if (gpu == null || jvm == null) {
      found = pair;
    } else if (isValue(jvm)) {
      found = jvm.equals(gpu) || areClose(gpu, jvm, 0) ? null : pair;
    } else if (seen.put(gpu, jvm) != jvm) {
      pending.push(pair);
    }
  }

  private void compareContents(Pair pair) {
    Object gpu = Objects.requireNonNull(pair.gpu());
    Object jvm = Objects.requireNonNull(pair.jvm());
    Object plain = plainFormOf(jvm);
    if (isOfJdk(jvm) && gpu instanceof Map<?, ?> ofGpu && jvm instanceof Map<?, ?> ofJvm) {
      compareEntries(pair, ofGpu, ofJvm);
    } else if (isOfJdk(jvm) && gpu instanceof Set<?> ofGpu && jvm instanceof Set<?> ofJvm) {
      compare(new Pair(pair, ".size()", ofGpu.size(), ofJvm.size()));
      ofJvm.stream()
          .filter(Difference::isKey)
          .filter(key -> !ofGpu.contains(key))
          .findFirst()
          .ifPresent(key -> compare(new Pair(pair, ".contains(" + textOf(key) + ")", false, true)));
    } else if (plain != null) {
      compare(new Pair(pair, "", plainFormOf(gpu), plain));
    } else if (gpu.getClass() != jvm.getClass()) {
      found = pair;
    } else if (jvm.getClass().isArray()) {
      compare(new Pair(pair, ".length", Array.getLength(gpu), Array.getLength(jvm)));
      compareElements(pair, gpu, jvm, 0, found == null ? Array.getLength(jvm) : 0);
    } else {
      compareFields(pair, gpu, jvm);
    }
  }

  private void compareEntries(Pair pair, Map<?, ?> gpu, Map<?, ?> jvm) {
    compare(new Pair(pair, ".size()", gpu.size(), jvm.size()));
    jvm.forEach(
        (key, value) -> {
          if (isKey(key)) {
            compare(new Pair(pair, ".get(" + textOf(key) + ")", gpu.get(key), value));
          }
        });
  }

  private void compareFields(Pair pair, Object gpu, Object jvm) {
    for (Fields.Slot slot : Fields.of(jvm)) {
      compare(new Pair(pair, "." + slot.name(), slot.get(gpu), slot.get(jvm)));
    }
  }

  private void compareElements(Pair pair, Object gpu, Object jvm, int from, int to) {
    // A long result is finished element by element, so that little is kept of it.
    boolean isOutermost = pair.parent() == null || pair.parent().parent() == null;
    int earlier = pending.size();
    double scale = -1;
    for (int at = from; found == null && (at = nextUnequal(gpu, jvm, at, to)) < to; at++) {
      Object ofGpu = Array.get(gpu, at);
      Object ofJvm = Array.get(jvm, at);
      if (scale < 0) {
        scale = isRegrouped ? largestMagnitude(jvm, from, to) : 0;
      }
      if (!areClose(ofGpu, ofJvm, scale)) {
        compare(new Pair(pair, at, ofGpu, ofJvm));
      }
      if (isOutermost) {
        comparePendingAbove(earlier);
      }
      if (isOutermost && seen.size() > MOST_REMEMBERED) {
        seen.clear();
      }
    }
  }

  /** Or {@code to}. References are unequal unless they are the same. */
  @SuppressWarnings("ReferenceEquality")
  private static int nextUnequal(Object a, Object b, int from, int to) {
    int offset =
        switch (a.getClass().componentType().descriptorString()) {
          case "Z" -> Arrays.mismatch((boolean[]) a, from, to, (boolean[]) b, from, to);
          case "B" -> Arrays.mismatch((byte[]) a, from, to, (byte[]) b, from, to);
          case "C" -> Arrays.mismatch((char[]) a, from, to, (char[]) b, from, to);
          case "S" -> Arrays.mismatch((short[]) a, from, to, (short[]) b, from, to);
          case "I" -> Arrays.mismatch((int[]) a, from, to, (int[]) b, from, to);
          case "J" -> Arrays.mismatch((long[]) a, from, to, (long[]) b, from, to);
          case "F" -> Arrays.mismatch((float[]) a, from, to, (float[]) b, from, to);
          case "D" -> Arrays.mismatch((double[]) a, from, to, (double[]) b, from, to);
          default -> from < to ? 0 : -1;
        };
    return offset < 0 ? to : from + offset;
  }

  private static double largestMagnitude(Object array, int from, int to) {
    double largest = 0;
    for (int at = from; at < to && (array instanceof double[] || array instanceof float[]); at++) {
      double magnitude = Math.abs(Array.getDouble(array, at));
      largest = Double.isFinite(magnitude) ? Math.max(largest, magnitude) : largest;
    }
    return largest;
  }

  private boolean areClose(@Nullable Object gpu, @Nullable Object jvm, double scale) {
    if (!isRegrouped
        || !(jvm instanceof Double || jvm instanceof Float)
        || !(gpu instanceof Number number)) {
      return false;
    }
    double expected = ((Number) jvm).doubleValue();
    double tolerance = jvm instanceof Float ? FLOAT_TOLERANCE : DOUBLE_TOLERANCE;
    return Double.isFinite(expected)
        && Math.abs(number.doubleValue() - expected)
            <= tolerance * Math.max(scale, Math.abs(expected));
  }

  /** For the JDK's classes whose fields depend on how they were filled. Else null. */
  private static @Nullable Object plainFormOf(Object object) {
    if (!isOfJdk(object)) {
      return null;
    } else if (object instanceof List<?> || object instanceof Deque<?>) {
      return ((Collection<?>) object).toArray();
    } else if (object instanceof Collection<?> unordered) {
      return unordered.size();
    } else if (object instanceof DoubleSummaryStatistics all) {
      return new Object[] {all.getCount(), all.getMin(), all.getMax(), all.getSum()};
    } else if (object instanceof CharSequence || object instanceof StringJoiner) {
      return object.toString();
    }
    return sumOfAdder(object);
  }

  /** Null for any other object. */
  static @Nullable Object sumOfAdder(Object object) {
    if (object instanceof LongAdder || object instanceof LongAccumulator) {
      return ((Number) object).longValue();
    } else if (object instanceof DoubleAdder || object instanceof DoubleAccumulator) {
      return ((Number) object).doubleValue();
    }
    return null;
  }

  /** Whether its {@code equals} says all, and runs none of the program's code. */
  private static boolean isValue(Object object) {
    return object instanceof Enum<?>
        || object instanceof Class<?>
        || object instanceof BitSet
        || (object instanceof Comparable<?> && isOfJdk(object) && hasOwnEquals(object));
  }

  /** Whether the other side's table can be asked for it. */
  private static boolean isKey(@Nullable Object key) {
    return key != null && hasOwnEquals(key);
  }

  private static boolean hasOwnEquals(Object object) {
    return HAS_OWN_EQUALS.get(object.getClass());
  }

  private static final ClassValue<Boolean> HAS_OWN_EQUALS =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          try {
            return type.getMethod("equals", Object.class).getDeclaringClass() != Object.class;
          } catch (NoSuchMethodException e) {
            throw new AssertionError(e);
          }
        }
      };

  private static boolean isOfJdk(Object object) {
    return object.getClass().getClassLoader() == null;
  }

  private static String pathOf(Pair last) {
    StringBuilder path = new StringBuilder();
    int steps = 0;
    for (Pair pair = last; pair != null; pair = pair.parent()) {
      if (pair.parent() == null || ++steps <= LONGEST_PATH) {
        path.insert(0, stepText(pair.step()));
      } else if (steps == LONGEST_PATH + 1) {
        path.insert(0, "...");
      }
    }
    return path.toString();
  }

  private static String stepText(Object step) {
    if (step instanceof Class<?> type) {
      return "(a written " + type.getTypeName() + ")";
    }
    return step instanceof Integer ? "[" + step + "]" : step.toString();
  }

  private static String textOf(@Nullable Object object) {
    if (object != null && !isValue(object)) {
      return "a " + object.getClass().getTypeName();
    }
    String text = object instanceof Enum<?> constant ? constant.name() : String.valueOf(object);
    return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + "..." : text;
  }
}
