package dev.offload.internal.config;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Shows that this JDK does what one feature takes it to do. It runs on the thread that first needs
 * the feature, while the hooks let that thread's calls through. It takes no lock and runs none of
 * the program's code, so it is safe wherever that call is. Threads that race each run it.
 */
public abstract class SelfTest {
  private static final String PASSED = "";

  /** What stays on the JVM if it fails. */
  public final String feature;

  private volatile @Nullable String verdict;

  protected SelfTest(String feature) {
    this.feature = feature;
  }

  /** Whatever it throws is a failure. */
  protected abstract void run() throws Throwable;

  public final boolean passes() {
    return failure() == null;
  }

  /** Null if it passes, or is not needed. A lack of stack or heap is thrown, and proves nothing. */
  public final @Nullable String failure() {
    String known = Jdk.NEEDS_SELF_TESTS ? verdict : PASSED;
    if (known == null) {
      known = runAndReport();
    }
    return known.isEmpty() ? null : known;
  }

  private String runAndReport() {
    long start = System.nanoTime();
    String found = PASSED;
    try {
      run();
    } catch (StackOverflowError | OutOfMemoryError | ThreadDeath e) {
      throw e;
    } catch (CancellationException | RejectedExecutionException e) {
      return "the pool has ended before a self-test could run";
    } catch (Throwable e) {
      String cause = e instanceof UnknownJdkException ? e.getMessage() : e.toString();
      found = "JDK " + Jdk.FEATURE + " fails the self-test of " + feature + " (" + cause + ")";
    }
    if (!settle(found)) {
      return found;
    } else if (!found.isEmpty()) {
      Log.warnWithoutLogger(found + ", so that stays on the JVM");
    } else if (Settings.CURRENT.verbose) {
      double millis = (double) (System.nanoTime() - start) / 1e6;
      Log.info(String.format(Locale.ROOT, "self-test passed in %.1f ms: %s", millis, feature));
    }
    return found;
  }

  /** Returns whether that is news. A failure stands, whichever thread has met it. */
  private synchronized boolean settle(String found) {
    String earlier = verdict;
    boolean isNews = earlier == null || (earlier.isEmpty() && !found.isEmpty());
    if (isNews) {
      verdict = found;
    }
    return isNews;
  }

  public static void require(boolean holds, String otherwise) throws UnknownJdkException {
    if (!holds) {
      throw new UnknownJdkException(otherwise);
    }
  }

  /**
   * A further field may hold a state that no test of the known methods brings about.
   *
   * @param names with spaces between them
   */
  public static void requireNoFieldsBut(Class<?> type, String names) throws UnknownJdkException {
    List<String> known = List.of(names.split(" ", -1));
    for (Field field : type.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers()) && !known.contains(field.getName())) {
        throw new UnknownJdkException(type.getName() + " has a new field, " + field.getName());
      }
    }
  }
}
