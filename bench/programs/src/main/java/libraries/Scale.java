package libraries;

final class Scale {
  private Scale() {}

  static int pick(double scale, int tiny, int full) {
    return scale == 0 ? tiny : full;
  }

  /** A size with which the work grows linearly. */
  static int size(double scale, int tiny, int full) {
    return Math.max(tiny, (int) (full * scale));
  }
}
