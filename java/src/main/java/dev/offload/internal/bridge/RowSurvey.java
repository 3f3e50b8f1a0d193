package dev.offload.internal.bridge;

import dev.offload.internal.config.Settings;
import dev.offload.internal.config.Tuning;
import java.lang.reflect.Array;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Looks at an array's rows for the walk of the heap. Each row is a cache miss, so many rows get
 * several threads. Those are its own, since the call's pool may be busy with the call.
 */
final class RowSurvey implements Runnable {
  private final Object[] array;
  private final int from;
  private final int count;
  private final int longestUnhashed;
  private final int batches;
  private final @Nullable Object[] found;
  private final AtomicInteger taken = new AtomicInteger();
  private final Semaphore done = new Semaphore(0);
  private volatile boolean lacksMemory;

  private RowSurvey(Object[] array, int from, int count, int longestUnhashed) {
    this.array = array;
    this.from = from;
    this.count = count;
    this.longestUnhashed = longestUnhashed;
    batches = (count - 1) / Tuning.MOST_BATCHED_ROWS + 1;
    found = new Object[2 * batches];
  }

  /**
   * Called by the native library. Gives two arrays for each batch: a copy of its rows, and the
   * length and identity hash of each. A null row has the length -1, and a short one no hash.
   */
  static @Nullable Object[] of(Object[] array, int from, int count, int longestUnhashed) {
    RowSurvey survey = new RowSurvey(array, from, count, longestUnhashed);
    int most = Math.min(Settings.CURRENT.threads, Runtime.getRuntime().availableProcessors());
    int threads = Math.min(count / Tuning.ROWS_FOR_A_THREAD, most);
    for (int helper = 1; helper < threads; helper++) {
      Threads.tryToStartDaemon(survey, "offload-rows");
    }
    survey.run();
    survey.done.acquireUninterruptibly(survey.batches);
    for (int batch = 0; batch < survey.batches; batch++) {
      if (survey.found[2 * batch + 1] == null) {
        survey.describe(batch);
      }
    }
    return survey.found;
  }

  @Override
  public void run() {
    for (int batch = taken.getAndIncrement(); batch < batches; batch = taken.getAndIncrement()) {
      try {
        if (!lacksMemory) {
          describe(batch);
        }
      } catch (OutOfMemoryError e) {
        lacksMemory = true; // The caller tries again, and reports it.
      } finally {
        done.release();
      }
    }
  }

  private void describe(int batch) {
    int first = batch * Tuning.MOST_BATCHED_ROWS;
    Object[] rows = new Object[Math.min(count - first, Tuning.MOST_BATCHED_ROWS)];
    int[] facts = new int[2 * rows.length];
    System.arraycopy(array, from + first, rows, 0, rows.length);
    for (int i = 0; i < rows.length; i++) {
      facts[2 * i] = rows[i] == null ? -1 : Array.getLength(rows[i]);
      facts[2 * i + 1] = facts[2 * i] > longestUnhashed ? System.identityHashCode(rows[i]) : 0;
    }
    found[2 * batch] = rows;
    found[2 * batch + 1] = facts;
  }
}
