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
  private final Operation terminal;

  // A site's sizes may alternate, as a network's layers do, or shrink, as in a factorisation.
  private final long mostElements;
  private final long fewestElements;

  private final Reason reason;
  private final @Nullable Call cause;

  /** The router sees the site again once those streams have taken this long, or one is long. */
  private final long lastsNanos;

  /** What the JVM has spent on those streams. Racing callers may lose some, which does no harm. */
  long spentNanos;

  Repeat(Site site, Operation terminal, long count, Reason reason, @Nullable Call cause) {
    this.site = site;
    this.terminal = terminal;
    mostElements = count;
    fewestElements =
        count >= Tuning.SMALLEST_CANDIDATE ? Tuning.SMALLEST_CANDIDATE : Tuning.FEWEST_ROWS;
    this.reason = reason;
    this.cause = cause;
    lastsNanos = Screening.repeatNanos(site.times());
  }

  boolean covers(String method, long elements) {
    return elements <= mostElements
        && elements >= fewestElements
        && spentNanos < lastsNanos
        && terminal.label.equals(method)
        && !DeviceMemory.anyLive()
        && !Jfr.recording();
  }

  /** Has the JDK run the terminal. Returns its result, or what it throws. */
  Object run(
      Call thread,
      Object stream,
      long count,
      @Nullable Number identity,
      @Nullable Object function) {
    long start = System.nanoTime();
    Object result;
    try {
      result = Terminals.runPastHook(thread, stream, terminal, identity, function);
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
      thread.repeat(terminal, count, reason, cause);
    } catch (StackOverflowError e) {
      // The work is done, and must not be done again.
    }
    return result;
  }
}
