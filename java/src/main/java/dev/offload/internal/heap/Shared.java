package dev.offload.internal.heap;

import org.jspecify.annotations.Nullable;

/** A part whose objects lie on the card once, however many references lead to them. */
interface Shared {
  Shape shape();

  int members();

  /** Null if it has been collected, after {@link #letGo}. */
  @Nullable Object object(int position);

  /** On the card. */
  long addressOf(int position);

  /** Keeps its objects alive no longer. Given {@code addresses}, it notes where they lie. */
  void letGo(@Nullable Addresses addresses);

  /** Tells the tracer if that object no longer lies where it was last noted. */
  void checkPlace(int position, Object object, Tracer tracer);

  /**
   * Takes bytes that the kernel has written. Without a decoder it allocates nothing.
   *
   * @param origin where the part would start in host memory
   * @param decoder to make what the references lead to, and store nothing yet; or null to store the
   *     primitives
   * @param hint a position that does not lie after the bytes, or -1
   * @return the hint for later bytes
   */
  int scatter(Survey survey, long from, long to, long origin, @Nullable Decoder decoder, int hint);
}
