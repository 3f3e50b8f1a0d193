package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Settings;
import dev.offload.internal.report.Reporting;
import dev.offload.internal.report.Requirement;
import dev.offload.internal.report.Span;

/** Reports a stream whose source cannot say how long it is. Only the JDK can run that. */
final class UnknownSize {
  /** Otherwise such a stream is not even counted. */
  static final boolean IS_REPORTED =
      Reporting.isSetFor(Feature.STREAMS) || Settings.CURRENT.requires(Feature.STREAMS);

  private UnknownSize() {}

  /** Returns the terminal's result, or what the application must get in its place. */
  static Object run(Call thread, Object stream, Terminal terminal) {
    Span span = Reporting.begin(new Call(), terminal.operation, 0);
    Object result;
    try {
      result = terminal.runPastHook(thread, stream);
    } catch (Throwable e) {
      result = e;
    }
    thread.inProgress = true;
    try (span) {
      thread.begin();
      thread.problem =
          "the size of the stream's source is not known in advance; use a range, or copy it into a list";
      thread.end(terminal.operation, 0, Reason.UNTRANSLATABLE);
      if (span != null) {
        Reporting.end(span, thread, new Outcome());
      }
      Object breach =
          Settings.CURRENT.requires(Feature.STREAMS) ? Requirement.breachBy(thread, null) : null;
      return breach == null || result instanceof Throwable ? result : breach;
    } catch (VirtualMachineError | RuntimeException e) {
      return result; // The work is done, and must not be done again.
    }
  }
}
