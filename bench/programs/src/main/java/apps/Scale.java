package apps;

final class Scale {
  private Scale() {}

  /** A job's main dimension. */
  static int size(double scale, int tiny, int full) {
    return scale == 0 ? tiny : (int) Math.max(tiny, full * scale);
  }
}
