package dev.offload.internal.substitutes;

import static dev.offload.internal.substitutes.Intrinsics.isRead;

/** For Integer and Long. */
final class Numerals {
  private Numerals() {}

  public static String toString(int value) {
    return toString((long) value);
  }

  public static String toString(long value) {
    String numeral = Strings.blank();
    if (isRead(numeral)) {
      Strings.fill(numeral, new Text().append(value));
    }
    return numeral;
  }
}
