package timing;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.DoubleFunction;

/**
 * Times jobs by name, and prints a line for each. Scale 0 is a smoke test, 1 is the benchmark, and
 * a fraction does about that share of the work. {@code -Dreps=N} changes the 3 repetitions.
 */
public final class Timer {
  private final Map<String, DoubleFunction<Job<?>>> jobs = new LinkedHashMap<>();

  public void add(String name, DoubleFunction<Job<?>> atScale) {
    jobs.put(name, atScale);
  }

  /** Takes the arguments {@code SCALE [JOB...]}. With no names it runs all jobs. */
  public void run(String[] args) throws Exception {
    List<String> names = Arrays.stream(args).skip(1).toList();
    if (args.length == 0 || !args[0].matches("\\d*\\.?\\d+") || !jobs.keySet().containsAll(names)) {
      System.err.println("arguments: SCALE [JOB...], with jobs from " + jobs.keySet());
      System.exit(2);
    }
    for (String name : names.isEmpty() ? jobs.keySet() : names) {
      time(name, jobs.get(name).apply(Double.parseDouble(args[0])));
    }
  }

  private static <R> void time(String name, Job<R> job) throws Exception {
    double[] millis = new double[Math.max(1, Integer.getInteger("reps", 3))];
    Set<String> checksums = new LinkedHashSet<>();
    for (int rep = 0; rep < millis.length; rep++) {
      long start = System.nanoTime();
      R result = job.run();
      millis[rep] = (double) (System.nanoTime() - start) / 1e6;
      checksums.add(job.checksum(result));
    }
    if (checksums.size() > 1) {
      throw new IllegalStateException(name + ": the repetitions disagree: " + checksums);
    }
    System.out.printf(
        Locale.ROOT,
        "%s checksum=%s first_ms=%.1f best_ms=%.1f%n",
        name,
        checksums.iterator().next(),
        millis[0],
        Arrays.stream(millis).min().orElseThrow());
  }
}
