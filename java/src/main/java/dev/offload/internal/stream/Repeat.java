package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.config.Tuning;
import dev.offload.internal.memory.DeviceMemory;
import dev.offload.internal.report.Jfr;
import org.jspecify.annotations.Nullable;

/**
 * Gives a site's next short streams the decision of one that was no smaller, without reading or
 * routing them. A program makes hundreds of such calls before the JIT has compiled the router.
 */
final class Repeat {
  private final Site site;
  private final Operation operation;

  // A site's sizes may alternate, as a network's layers do, or shrink, as in a factorisation.
  private final long mostElements;
  private final long fewestElements;

  private final Reason reason;
  private final @Nullable Call cause;

  /** The router sees the site again once those streams have taken this long, or one is long. */
  private final long lastsNanos;

  /** What the JVM has spent on those streams. Racing callers may lose some, which does no harm. */
  private long spentNanos;

  /** A stream that is split is known by two sites, of which only one ends this. */
  private boolean hasEnded;

  Repeat(Site site, Operation operation, long count, Reason reason, @Nullable Call cause) {
    this.site = site;
    this.operation = operation;
    mostElements = count;
    fewestElements =
        count >= Tuning.SMALLEST_CANDIDATE ? Tuning.SMALLEST_CANDIDATE : Tuning.FEWEST_ROWS;
    this.reason = reason;
    this.cause = cause;
    lastsNanos = Screening.repeatNanos(site.times());
  }

  /** Returns what the JVM has spent, once. */
  long end() {
    long spent = hasEnded ? 0 : spentNanos;
    hasEnded = true;
    return spent;
  }

  boolean covers(Operation called, long elements) {
    return !hasEnded
        && elements <= mostElements
        && elements >= fewestElements
        && spentNanos < lastsNanos
        && operation == called
        && !DeviceMemory.anyLive()
        && !Jfr.recording();
  }

  /** Has the JDK run the terminal. Returns its result, or what it throws. */
  Object run(Call thread, Object stream, long count, Terminal terminal) {
    long start = System.nanoTime();
    Object result;
    try {
      result = terminal.runPastHook(thread, stream);
    } catch (Throwable e) {
      result = e;
    }
    try {
      long nanos = System.nanoTime() - start;
      if (nanos >= Tuning.WORTH_TRANSLATING_NANOS) {
        site.recordLongCall(count, nanos);
      } else if (count >= Tuning.SMALLEST_CANDIDATE) {
        spentNanos += nanos; // Not for small calls, which many threads may be making at once.
      }
      thread.repeat(operation, count, reason, cause);
    } catch (StackOverflowError e) {
      // The work is done, and must not be done again.
    }
    return result;
  }
}
