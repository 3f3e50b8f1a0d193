package dev.offload.internal.stream;

import dev.offload.internal.config.Tuning;

/** What the JDK's part of a site's split streams takes, which no kernel can save. */
final class TailTimes {
  /** A time of zero would stand for none. */
  private static final double LEAST_SHARE = 0.01;

  /** A slower time may be an accident. */
  private static final double MOST_GROWTH = 1.25;

  private int samples;
  private double measuredEach;
  private double wholeEach;

  /** The part that a kernel could save of a stream that takes the JVM so long for each element. */
  synchronized double kernelShare(double nanosEach) {
    double ofTail =
        samples > Tuning.COLD_TAILS
            ? measuredEach
            : Tuning.NANOS_PER_FINISHED_ELEMENT / StreamPool.parallelism();
    return Math.max(1 - ofTail / nanosEach, LEAST_SHARE);
  }

  synchronized void noteWhole(double nanosEach) {
    wholeEach = nanosEach;
  }

  /** Returns what a kernel saves for each element if that is far less than was thought, or 0. */
  synchronized double noteTail(double nanosEach) {
    double before = kernelShare(wholeEach);
    measuredEach = samples == 0 ? nanosEach : Math.min(nanosEach, MOST_GROWTH * measuredEach);
    samples = Math.min(samples, Tuning.COLD_TAILS) + 1;
    double share = kernelShare(wholeEach);
    return share * MOST_GROWTH < before ? share * wholeEach : 0;
  }
}
