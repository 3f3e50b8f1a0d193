package dev.offload.internal.stream;

/** What the JVM's workers have finished of a call, up to some time. */
final class Workload {
  long elements;

  /** Of all workers, added up. So one slow element does not make the others seem slow. */
  long busyNanos;

  long elapsedNanos;

  /** What one worker has taken for an element. Zero if that is unknown. */
  double nanosPerElement() {
    return elements == 0 ? 0 : (double) busyNanos / (double) elements;
  }

  double nanosPerElementSince(Workload earlier) {
    long more = elements - earlier.elements;
    return more == 0 ? 0 : (double) (busyNanos - earlier.busyNanos) / (double) more;
  }
}
