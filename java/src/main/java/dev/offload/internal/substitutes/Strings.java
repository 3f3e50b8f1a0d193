package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.allocate;
import static dev.offload.internal.substitutes.Intrinsics.field;
import static dev.offload.internal.substitutes.Intrinsics.intField;
import static dev.offload.internal.substitutes.Intrinsics.setField;

import org.jspecify.annotations.Nullable;

/** For String. The JDK's versions of these write to the string, or compare its identity. */
final class Strings {
  private Strings() {}

  public static int hashCode(String string) {
    int hash = 0;
    for (int index = 0; index < string.length(); index++) {
      hash = 31 * hash + string.charAt(index);
    }
    return hash;
  }

  public static boolean equals(String string, @Nullable Object other) {
    if (!(other instanceof String twin)) {
      return false;
    }
    byte[] own = (byte[]) field(string, "value");
    byte[] others = (byte[]) field(twin, "value");
    if (own.length != others.length || intField(string, "coder") != intField(twin, "coder")) {
      return false;
    }
    for (int index = 0; index < own.length; index++) {
      if (own[index] != others[index]) {
        return false;
      }
    }
    return true;
  }

  public static Ints chars(String string) {
    return new Ints(
        Flow.Feed.ofIndices(0, string.length(), 0, index -> new Element(string.charAt(index))));
  }

  /** It must be filled if {@link Intrinsics#isRead} says so. */
  static String blank() {
    return allocate(String.class);
  }

  static void fill(String blank, Text text) {
    String real = text.toString();
    setField(blank, "value", field(real, "value"));
    setField(blank, "coder", intField(real, "coder"));
  }
}
