package dev.offload.internal.stream;

import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** Turns a kernel's {@link Outcome} into what the JDK's terminal returns. */
final class StreamResults {
  private final Operation terminal;
  private final Pipeline pipeline;
  private final Outcome outcome;
  private final char type;
  private final boolean empty;

  StreamResults(Operation terminal, Pipeline pipeline, Outcome outcome) {
    this.terminal = terminal;
    this.pipeline = pipeline;
    this.outcome = outcome;
    type = pipeline.lastType();
    empty = outcome.passed == 0;
  }

  Object result() {
    return switch (terminal) {
      case FOR_EACH -> Terminal.NOTHING;
      case TO_ARRAY -> Objects.requireNonNull(outcome.array);
      case COUNT -> outcome.passed;
      case SUM -> type == 'D' ? (Object) sum() : outcome.valueAs(type);
      case AVERAGE ->
          empty ? OptionalDouble.empty() : OptionalDouble.of(sum() / (double) outcome.passed);
      case MIN -> optional(outcome.least);
      case MAX -> optional(outcome.greatest);
      case REDUCE -> reduced();
      default -> statistics();
    };
  }

  private Object reduced() {
    Number identity = pipeline.identity;
    if (identity == null) {
      return optional(outcome.value);
    }
    return empty ? identity : outcome.valueAs(type);
  }

  /** The JDK's sums start from 0.0, and so are never -0.0. */
  private double sum() {
    return type == 'D' ? 0.0 + Double.longBitsToDouble(outcome.value) : (double) outcome.value;
  }

  private Object optional(long value) {
    return switch (type) {
      case 'I' -> empty ? OptionalInt.empty() : OptionalInt.of((int) value);
      case 'J' -> empty ? OptionalLong.empty() : OptionalLong.of(value);
      default -> empty ? OptionalDouble.empty() : OptionalDouble.of(Double.longBitsToDouble(value));
    };
  }

  Object statistics() {
    return switch (type) {
      case 'I' ->
          new IntSummaryStatistics(
              outcome.passed, (int) outcome.least, (int) outcome.greatest, outcome.value);
      case 'J' ->
          new LongSummaryStatistics(outcome.passed, outcome.least, outcome.greatest, outcome.value);
      default -> doubleStatistics();
    };
  }

  private DoubleSummaryStatistics doubleStatistics() {
    double min = Double.longBitsToDouble(outcome.least);
    double max = Double.longBitsToDouble(outcome.greatest);
    if (empty || !Double.isNaN(sum()) || Double.isNaN(min)) {
      return new DoubleSummaryStatistics(outcome.passed, min, max, sum());
    }
    // Infinities of both signs made the sum NaN. The constructor rejects that, but it can be built.
    var all = new DoubleSummaryStatistics(outcome.passed - 1, min, max, Double.POSITIVE_INFINITY);
    all.combine(new DoubleSummaryStatistics(1, min, max, Double.NEGATIVE_INFINITY));
    return all;
  }
}
