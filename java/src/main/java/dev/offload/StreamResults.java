package dev.offload;

import java.util.DoubleSummaryStatistics;
import java.util.IntSummaryStatistics;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;

/** Turns what a kernel left in a {@link Pipeline} into what the JDK's terminal returns. */
final class StreamResults {
  private final StreamJob job;
  private final char type;
  private final boolean empty;

  private StreamResults(StreamJob job) {
    this.job = job;
    type = job.types[job.types.length - 1];
    empty = job.passed == 0;
  }

  static Object of(StreamJob job) {
    return new StreamResults(job).result();
  }

  private Object result() {
    return switch (job.terminal) {
      case FOR_EACH -> StreamJob.NOTHING;
      case TO_ARRAY -> Objects.requireNonNull(job.array);
      case COUNT -> job.passed;
      case SUM -> type == 'D' ? (Object) sum() : LambdaJob.decode(type, job.value);
      case AVERAGE ->
          empty ? OptionalDouble.empty() : OptionalDouble.of(sum() / (double) job.passed);
      case MIN -> optional(job.least);
      case MAX -> optional(job.greatest);
      case REDUCE ->
          job.hasIdentity
              ? LambdaJob.decode(type, empty ? job.identity : job.value)
              : optional(job.value);
      default -> statistics();
    };
  }

  /** The JDK's sums start from 0.0, and so are never -0.0. */
  private double sum() {
    return type == 'D' ? 0.0 + Double.longBitsToDouble(job.value) : (double) job.value;
  }

  private Object optional(long value) {
    return switch (type) {
      case 'I' -> empty ? OptionalInt.empty() : OptionalInt.of((int) value);
      case 'J' -> empty ? OptionalLong.empty() : OptionalLong.of(value);
      default -> empty ? OptionalDouble.empty() : OptionalDouble.of(Double.longBitsToDouble(value));
    };
  }

  private Object statistics() {
    return switch (type) {
      case 'I' ->
          new IntSummaryStatistics(job.passed, (int) job.least, (int) job.greatest, job.value);
      case 'J' -> new LongSummaryStatistics(job.passed, job.least, job.greatest, job.value);
      default -> doubleStatistics();
    };
  }

  private DoubleSummaryStatistics doubleStatistics() {
    double min = Double.longBitsToDouble(job.least);
    double max = Double.longBitsToDouble(job.greatest);
    if (empty || !Double.isNaN(sum()) || Double.isNaN(min)) {
      return new DoubleSummaryStatistics(job.passed, min, max, sum());
    }
    // Infinities of both signs made the sum NaN. The constructor rejects that, but it can be built.
    var all = new DoubleSummaryStatistics(job.passed - 1, min, max, Double.POSITIVE_INFINITY);
    all.combine(new DoubleSummaryStatistics(1, min, max, Double.NEGATIVE_INFINITY));
    return all;
  }
}
