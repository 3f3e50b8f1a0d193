package dev.offload.internal.stream;

/** For tests in other packages. */
public final class Twins {
  private Twins() {}

  /** Whether a stream could be copied through a twin of it. The library must be loaded. */
  public static boolean canBeMadeOf(Object cursor) {
    return Cursors.twinOf(cursor) != null;
  }
}
