package dev.offload.internal.sort;

/** The checks that several operations share. Each message gives the values. */
final class Arguments {
  private Arguments() {}

  /** Throws what {@code Arrays.sort} does. */
  static void checkRange(int length, int from, int to) {
    if (from > to) {
      throw new IllegalArgumentException("fromIndex(" + from + ") > toIndex(" + to + ")");
    } else if (from < 0 || to > length) {
      throw new ArrayIndexOutOfBoundsException(from < 0 ? from : to);
    }
  }

  /** Checks an array that has an element for each key, and is written. */
  static void checkParallel(Object keys, int keyCount, String name, Object other, int length) {
    if (length != keyCount) {
      throw new IllegalArgumentException(
          "keys.length(" + keyCount + ") != " + name + ".length(" + length + ")");
    } else if (other == keys) {
      throw new IllegalArgumentException("keys and " + name + " are the same array");
    }
  }

  static void checkRanks(int[] ks, int length) {
    for (int k : ks) {
      checkK(k, length - 1, length);
    }
  }

  static void checkIndices(Object keys, int k, int[] indices) {
    if (indices.length != k) {
      throw new IllegalArgumentException("k(" + k + ") != indices.length(" + indices.length + ")");
    } else if (indices == keys) {
      throw new IllegalArgumentException("keys and indices are the same array");
    }
  }

  static void checkK(int k, int largest, int length) {
    if (k < 0 || k > largest) {
      throw new IndexOutOfBoundsException("k(" + k + ") is out of range for length " + length);
    }
  }
}
