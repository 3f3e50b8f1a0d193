package dev.offload.fuzz;

import java.lang.reflect.Array;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds where two trials differ. Each object of one must stand for a single object of the other,
 * and an input for the same input. Floating-point values go by their bits, with all NaNs as one.
 */
final class Difference {
  private static final int MOST_CHARACTERS = 200;

  /** The step from the parent is a name or an index. */
  private record Place(Place parent, Object step, Object expected, Object actual) {
    String path() {
      StringBuilder path = new StringBuilder();
      for (Place at = this; at != null; at = at.parent) {
        String dot = at.parent == null ? "" : ".";
        path.insert(0, at.step instanceof Integer ? "[" + at.step + "]" : dot + at.step);
      }
      return path.toString();
    }
  }

  /** The index of each trial's inputs. */
  private final IdentityHashMap<Object, Integer> expectedInputs;

  private final IdentityHashMap<Object, Integer> actualInputs;
  private final IdentityHashMap<Object, Object> actualOf = new IdentityHashMap<>();
  private final IdentityHashMap<Object, Object> expectedOf = new IdentityHashMap<>();

  /** Not the stack, as a chain of objects may be long. */
  private final Deque<Place> open = new ArrayDeque<>();

  private Difference(Trial expected, Trial actual) {
    expectedInputs = expected.inputIndices;
    actualInputs = actual.inputIndices;
  }

  static Optional<String> between(Trial expected, Trial actual) {
    if (expected.thrown != null || actual.thrown != null) {
      // Which elements were done by then is left open.
      return classOf(expected.thrown) == classOf(actual.thrown)
          ? Optional.empty()
          : Optional.of("the exception" + mismatch(expected.thrown, actual.thrown));
    }
    Difference all = new Difference(expected, actual);
    for (Map.Entry<String, Object> entry : expected.data.entrySet()) {
      Object wanted = entry.getValue();
      Object found = actual.data.get(entry.getKey());
      if (wanted instanceof Trial.AnyOf any) {
        wanted = likeOneOf(any.array(), found, expected, actual);
      }
      all.open.add(new Place(null, entry.getKey(), wanted, found));
    }
    // The call may have left some that nothing reaches.
    for (int i = 0; i < expected.inputs.size(); i++) {
      all.open.add(new Place(null, "input " + i, expected.inputs.get(i), actual.inputs.get(i)));
    }
    return Optional.ofNullable(all.first(true));
  }

  /** Returns an array of the one candidate that is like what was found, or else of the last. */
  private static Object likeOneOf(Object candidates, Object found, Trial expected, Trial actual) {
    Object one = candidates;
    for (int i = 0; i < Array.getLength(candidates); i++) {
      one = Array.newInstance(candidates.getClass().componentType(), 1);
      System.arraycopy(candidates, i, one, 0, 1);
      Difference attempt = new Difference(expected, actual);
      attempt.open.add(new Place(null, "", one, found));
      if (attempt.first(false) == null) {
        break;
      }
    }
    return one;
  }

  /** Returns the path to the first difference and both values, or null. */
  private String first(boolean insideInputs) {
    while (!open.isEmpty()) {
      Place place = open.remove();
      String found = at(place, insideInputs);
      if (found != null) {
        return place.path() + found;
      }
    }
    return null;
  }

  private String at(Place place, boolean insideInputs) {
    Object expected = place.expected;
    Object actual = place.actual;
    if (expected == null || expected.getClass() != classOf(actual)) {
      return expected == actual ? null : mismatch(described(expected), described(actual));
    }
    if (expected != actual && isTheOnlyOne(expected)) {
      return mismatch("the constant " + expected, "a copy");
    }
    Integer input = expectedInputs.get(expected);
    if (!Objects.equals(input, actualInputs.get(actual))) {
      return mismatch(origin(expected, input), origin(actual, actualInputs.get(actual)));
    }
    Object earlier = actualOf.put(expected, actual);
    if (earlier == actual || (input != null && !insideInputs)) {
      return null;
    }
    if (earlier != null || expectedOf.put(actual, expected) != null) {
      return earlier != null ? mismatch("shared", "a copy") : mismatch("a copy", "shared");
    }
    return inParts(place);
  }

  /** An enum's constant, a literal or a box from a cache, which both trials share. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean isTheOnlyOne(Object value) {
    return value instanceof Enum
        || (value instanceof String text && value == new String(text).intern())
        || (value instanceof Integer box
            && box == box.byteValue()
            && value == Integer.valueOf(box.intValue()));
  }

  private String inParts(Place place) {
    // Java leaves open a hash set's order, and which of two equal elements a collector keeps.
    List<Part> expected =
        place.expected.getClass() == HashSet.class ? null : Part.of(place.expected);
    if (expected == null) {
      return inValues(place.expected, place.actual);
    }
    List<Part> actual = partsInOrderOf(place.expected, place.actual);
    if (expected.size() != actual.size()) {
      return "'s size" + mismatch(expected.size(), actual.size());
    }
    for (int i = 0; i < expected.size(); i++) {
      Part part = expected.get(i);
      Object value = actual.get(i).value();
      if (!part.isPrimitive()) {
        open.add(new Place(place, part.name() == null ? i : part.name(), part.value(), value));
      } else if (!part.value().equals(value)) {
        return "." + part.name() + mismatch(part.value(), value);
      }
    }
    return null;
  }

  /** A hash map's order depends on how it was merged. */
  private static List<Part> partsInOrderOf(Object expected, Object actual) {
    boolean isHashed = actual.getClass() == HashMap.class || actual instanceof ConcurrentHashMap;
    if (isHashed && actual instanceof Map<?, ?> map) {
      Map<Object, Map.Entry<?, ?>> entries = new HashMap<>();
      map.entrySet().forEach(entry -> entries.put(entry.getKey(), entry));
      Map<?, ?> model = (Map<?, ?>) expected;
      if (entries.keySet().equals(model.keySet())) {
        return Part.ofEntries(model.keySet().stream().map(entries::get).toList());
      }
    }
    return Part.of(actual);
  }

  private static String inValues(Object expected, Object actual) {
    if (Objects.deepEquals(expected, actual)) {
      return null;
    }
    if (!expected.getClass().isArray()) {
      return mismatch(expected, actual);
    }
    int length = Array.getLength(expected);
    if (length != Array.getLength(actual)) {
      return ".length" + mismatch(length, Array.getLength(actual));
    }
    int i = 0;
    while (Array.get(expected, i).equals(Array.get(actual, i))) {
      i++;
    }
    return "[" + i + "]" + mismatch(Array.get(expected, i), Array.get(actual, i));
  }

  private static Class<?> classOf(Object value) {
    return value == null ? null : value.getClass();
  }

  private static String described(Object value) {
    return value == null ? null : "a " + value.getClass().getTypeName();
  }

  private static String origin(Object value, Integer input) {
    return described(value) + (input == null ? " that is no input" : " that is input " + input);
  }

  private static String mismatch(Object expected, Object actual) {
    return " is " + shortened(actual) + ", but " + shortened(expected) + " on the JVM";
  }

  private static String shortened(Object value) {
    String text = String.valueOf(value);
    return text.length() > MOST_CHARACTERS ? text.substring(0, MOST_CHARACTERS) + "..." : text;
  }
}
