package dev.offload.internal.stream;

/** What the JVM's workers have finished of a call, up to some time. */
final class Workload {
  long elements;

  /** Of all workers, added up. So one slow element does not make the others seem slow. */
  long busyNanos;

  long elapsedNanos;

  /** What one worker has taken for an element, since an earlier time. Zero if that is unknown. */
  double nanosPerElementSince(Workload earlier) {
    long more = elements - earlier.elements;
    return more == 0 ? 0 : (double) (busyNanos - earlier.busyNanos) / (double) more;
  }
}
