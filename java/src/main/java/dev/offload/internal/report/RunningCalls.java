package dev.offload.internal.report;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A profile's calls that have begun and not ended, on all threads. */
final class RunningCalls {
  private final Set<Span> spans = new HashSet<>();
  private long busySince;
  private long earlierBusyNanos;

  synchronized void add(Span span) {
    if (spans.isEmpty()) {
      busySince = span.startNanos;
    }
    spans.add(span);
  }

  synchronized void remove(Span span) {
    if (spans.remove(span) && spans.isEmpty()) {
      earlierBusyNanos += System.nanoTime() - busySince;
    }
  }

  synchronized List<Span> all() {
    return List.copyOf(spans);
  }

  /** In which there has been at least one. */
  synchronized long busyNanos() {
    return earlierBusyNanos + (spans.isEmpty() ? 0 : System.nanoTime() - busySince);
  }

  synchronized boolean any() {
    return !spans.isEmpty();
  }
}
