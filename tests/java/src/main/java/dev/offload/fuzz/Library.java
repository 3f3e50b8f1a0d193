package dev.offload.fuzz;

/** The methods and classes that all random programs share. They run on the GPU too. */
public final class Library {
  /** A generic container. */
  public static final class Holder<T> {
    private T value;

    public Holder(T value) {
      this.value = value;
    }

    public T get() {
      return value;
    }

    public void set(T value) {
      this.value = value;
    }
  }

  public record Pair<T>(T first, T second) {}

  /** An object that changes. */
  public static final class Cell {
    public int value;

    public int next() {
      return value++;
    }
  }

  private Library() {}

  /** True for about one pair of values in so many. */
  public static boolean oneIn(int many, long one, long other) {
    return (mix(mix(one, other), 0) >>> 40) % many == 0;
  }

  public static int indexOf(int row, int width, int column) {
    return row * width + column;
  }

  public static long mix(long hash, long value) {
    return (hash ^ (hash >>> 29)) * 0x9E3779B97F4A7C15L + value;
  }

  public static long mix(long hash, float value) {
    return mix(hash, (long) Float.floatToIntBits(value));
  }

  public static long mix(long hash, double value) {
    return mix(hash, Double.doubleToLongBits(value));
  }

  public static long mix(long hash, boolean value) {
    return mix(hash, value ? 1L : 0L);
  }

  /** Hides what Java leaves open: the sign and payload of a NaN. */
  public static float number(float value) {
    return Float.isNaN(value) ? 1 : value;
  }

  public static double number(double value) {
    return Double.isNaN(value) ? 1 : value;
  }

  public static <T> T choose(boolean first, T one, T other) {
    return first ? one : other;
  }

  public static <T extends Comparable<T>> T larger(T one, T other) {
    return one.compareTo(other) >= 0 ? one : other;
  }

  /**
   * Composes maps x -> (2 * high half + 1) * x + low half: associative, with identity 0, but not
   * commutative.
   */
  public static long compose(long first, long second) {
    long scale = 2 * (second >>> 32) + 1;
    long high = (first >>> 32) * scale + (second >>> 32);
    return (high << 32) | ((first * scale + second) & 0xFFFF_FFFFL);
  }
}
