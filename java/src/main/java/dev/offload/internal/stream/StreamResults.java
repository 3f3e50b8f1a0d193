package dev.offload.internal.stream;

import dev.offload.internal.bridge.Outcome;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** Turns a kernel's {@link Outcome} into what the JDK's terminal returns. */
final class StreamResults {
  private final StreamJob job;
  private final Outcome outcome;
  private final char type;
  private final boolean empty;

  StreamResults(StreamJob job, Outcome outcome) {
    this.job = job;
    this.outcome = outcome;
    type = job.pipeline.lastType();
    empty = outcome.passed == 0;
  }

  static Object of(StreamJob job, Outcome outcome) {
    return new StreamResults(job, outcome).result();
  }

  /** As the JDK's parallel streams do. */
  static void sort(Object array) {
    if (array instanceof int[] ints) {
      Arrays.parallelSort(ints);
    } else if (array instanceof long[] longs) {
      Arrays.parallelSort(longs);
    } else {
      Arrays.parallelSort((double[]) array);
    }
  }

  private Object result() {
    return switch (job.terminal) {
      case FOR_EACH -> StreamJob.NOTHING;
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
    Number identity = job.pipeline.identity;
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
