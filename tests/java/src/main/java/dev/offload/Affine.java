package dev.offload;

/**
 * The maps {@code x -> a * x + b} on ints, packed in a long. Composing them is associative but not
 * commutative, and with each {@code a} odd it loses nothing, so any change of order shows.
 */
final class Affine {
  static final long IDENTITY = 1L << 32;

  private Affine() {}

  static long then(long first, long second) {
    int scale = (int) (second >> 32);
    int a = scale * (int) (first >> 32);
    int b = scale * (int) first + (int) second;
    return (long) a << 32 | Integer.toUnsignedLong(b);
  }
}
