package dev.offload.internal.heap;

import org.jspecify.annotations.Nullable;

/** Bytes that lie in one piece on the card. To the native library it is one object. */
abstract class Part {
  /** Its place in the survey. */
  int id;

  /** On the card, once the image is laid out. */
  long address;

  abstract long bytes();

  /** Writes what lies in the filler's window. */
  abstract void fill(Filler filler);

  /** Notes the pages on which the tracer's window depends. */
  abstract void trace(Tracer tracer);

  /** Null if the heap no longer has such an object there. */
  abstract @Nullable Object objectAt(long offset, int classId);

  /** Roughly what it keeps on the heap. */
  abstract long overhead();
}
