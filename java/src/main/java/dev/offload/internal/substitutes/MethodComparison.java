package dev.offload.internal.substitutes;

import dev.offload.internal.config.SelfTest;
import dev.offload.internal.config.UnknownJdkException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Compares the methods of a substitute or a stand-in with the JDK's, on made-up arguments. */
final class MethodComparison {
  private MethodComparison() {}

  static void ofSubstitutes(Class<?> substitutes, Supplier<Object> receivers)
      throws UnknownJdkException {
    ofSubstitutes(substitutes, receivers, String::valueOf);
  }

  /**
   * Takes each public method whose first parameter suits the receivers.
   *
   * @param state what is compared of a receiver afterwards
   */
  static void ofSubstitutes(
      Class<?> substitutes, Supplier<Object> receivers, Function<Object, Object> state)
      throws UnknownJdkException {
    Class<?> type = receivers.get().getClass();
    for (Method substitute : substitutes.getDeclaredMethods()) {
      Class<?>[] all = substitute.getParameterTypes();
      if (!Modifier.isPublic(substitute.getModifiers()) || !all[0].isAssignableFrom(type)) {
        continue;
      }
      Class<?>[] parameters = Arrays.copyOfRange(all, 1, all.length);
      Method original = Members.find(type, substitute.getName(), parameters);
      if (original == null) {
        continue; // Then it takes the place of nothing.
      }
      Side.compareRounds(
          type.getSimpleName() + "." + original.getName(),
          Side.ROUNDS,
          side -> {
            Object receiver = receivers.get();
            List<Object> arguments = new ArrayList<>(List.of(side.arguments(parameters)));
            if (!side.isJdk) {
              arguments.add(0, receiver);
            }
            Object result =
                Members.invoke(side.isJdk ? original : substitute, receiver, arguments.toArray());
            side.log.add(Side.describe(StandInComparison.unlessStream(side, result)));
            return state.apply(receiver);
          });
    }
  }

  @SuppressWarnings("UnnecessaryStringBuilder")
  static void ofText() throws UnknownJdkException {
    String start = "b€ta 😀 a";
    for (Method standIn : Text.class.getDeclaredMethods()) {
      Class<?>[] parameters = standIn.getParameterTypes();
      Method original = Members.find(StringBuilder.class, standIn.getName(), parameters);
      if (original != null && Modifier.isPublic(original.getModifiers())) {
        Side.compareRounds(
            "StringBuilder." + original.getName(),
            Side.ROUNDS - 1, // The last would ask for room that no heap has.
            side -> {
              Object text = side.isJdk ? new StringBuilder(start) : new Text(start);
              Object result =
                  Members.invoke(side.isJdk ? original : standIn, text, side.arguments(parameters));
              side.log.add(Side.describe(StandInComparison.unlessStream(side, result)));
              return text;
            });
      }
    }
  }

  static void ofStrings() throws UnknownJdkException {
    SelfTest.requireNoFieldsBut(String.class, "value coder hash hashIsZero");
    for (String text : List.of("", "naïve", "\u0001\u0001", "ā", "b€ta")) {
      ofSubstitutes(Strings.class, () -> text);
      String made = Strings.blank();
      Strings.fill(made, new Text(text));
      SelfTest.require(
          made.equals(text)
              && made.hashCode() == text.hashCode()
              && Strings.equals(made, text)
              && Strings.equals(made, "ā") == text.equals("ā"),
          "a string's fields mean something else");
    }
  }

  /** The sequence of comparisons decides the result of a comparator that is not quite an order. */
  static void ofSorts() throws UnknownJdkException {
    for (int length : new int[] {5, 31, 32, 70, 700}) {
      for (int runLength : new int[] {1, 45, 130}) {
        Side.compareRounds(
            "Arrays.sort",
            1,
            side -> {
              Object[] array = new Object[length];
              Arrays.setAll(array, i -> (i / runLength + 1) * 7919 % 401 + i % runLength);
              Comparator<Object> order =
                  (one, other) -> {
                    side.log.add(one);
                    side.log.add(other);
                    return (Integer) one - (Integer) other;
                  };
              if (side.isJdk) {
                // Which is the same up to 8,192 elements, also under useLegacyMergeSort.
                Arrays.parallelSort(array, order);
              } else {
                ArrayMethods.sort(array, order);
              }
              return array;
            });
      }
    }
  }
}
