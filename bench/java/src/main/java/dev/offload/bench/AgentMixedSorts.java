package dev.offload.bench;

import dev.offload.Gpu;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Times a program that sorts one distribution after another, in JVMs with and without the agent,
 * and prints CSV. What the GPU takes, the JIT never sees, so a call that then stays on the JVM may
 * find its code cold. No comparison within one JVM can show that.
 *
 * <p>Usage: {@code java -Dsetups='plain|offload' ... AgentMixedSorts ROUNDS sort|parallelSort
 * [TYPE...] [DISTRIBUTION...] SIZE...}, with names as for {@link ParallelSortSweep}. The first
 * setup is the reference.
 */
public final class AgentMixedSorts {
  private AgentMixedSorts() {}

  /** One case in one setup, over the rounds. */
  private static final class Times {
    final Samples medians = new Samples();
    final Samples means = new Samples();
    String lastReason = "";
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Map<String, Map<String, Times>> cases = new LinkedHashMap<>();
    Launches.inTurns(
        Program.class,
        args,
        1,
        (setup, result) -> {
          for (String line : result.output().lines().toList()) {
            String[] fields = line.split(" ", -1);
            Times times =
                cases
                    .computeIfAbsent(fields[0], unused -> new LinkedHashMap<>())
                    .computeIfAbsent(setup, unused -> new Times());
            times.medians.add(Double.parseDouble(fields[1]));
            times.means.add(Double.parseDouble(fields[2]));
            times.lastReason = fields[3];
          }
        });
    System.out.println(
        "type,distribution,n,setup,median_us,mean_us,reason,median_ratio,mean_ratio");
    cases.forEach(AgentMixedSorts::print);
  }

  private static void print(String name, Map<String, Times> setups) {
    Times reference = setups.values().iterator().next();
    setups.forEach(
        (setup, times) ->
            System.out.printf(
                Locale.ROOT,
                "%s,%s,%.1f,%.1f,%s,%.2f,%.2f%n",
                name,
                setup,
                times.medians.median() / 1e3,
                times.means.median() / 1e3,
                times.lastReason,
                times.medians.median() / reference.medians.median(),
                times.means.median() / reference.means.median()));
  }

  /** Prints each case's name, its median and mean in nanoseconds, and its last call's reason. */
  public static final class Program {
    /** Long enough for the GPU to start and be measured. */
    private static final long LEAD_IN_NANOS = 1_500_000_000;

    private static final int LEAD_IN_SIZE = 100_000;
    private static final int MOST_BATCHES = 61;
    private static final int FEWEST_BATCHES = 9;
    private static final int KEYS_IN_A_CASE = 10_000_000;

    private Program() {}

    public static void main(String[] args) {
      boolean parallel =
          switch (args[0]) {
            case "sort" -> false;
            case "parallelSort" -> true;
            default -> throw new IllegalArgumentException(args[0] + " is not sort or parallelSort");
          };
      Cases cases = Cases.parse(List.of(args).subList(1, args.length));
      KeyType first = cases.types().get(0);
      Batch leadIn = new Batch(first, Distribution.UNIFORM, LEAD_IN_SIZE);
      for (long start = System.nanoTime(); System.nanoTime() - start < LEAD_IN_NANOS; ) {
        leadIn.nanosPerSort(sortOf(first, parallel));
      }
      cases.forEach(
          (type, distribution, size) -> time(type, distribution, size, sortOf(type, parallel)));
    }

    private static Consumer<Object> sortOf(KeyType type, boolean parallel) {
      return parallel ? type.parallelSort : type.arraysSort;
    }

    /** Every call counts, since the first ones are where a cold JVM or a wrong guess shows. */
    private static void time(
        KeyType type, Distribution distribution, int size, Consumer<Object> sort) {
      Batch batch = new Batch(type, distribution, size);
      int batches = Math.max(FEWEST_BATCHES, Math.min(MOST_BATCHES, KEYS_IN_A_CASE / size));
      Samples times = new Samples();
      for (int i = 0; i < batches; i++) {
        times.add(batch.nanosPerSort(sort));
      }
      System.out.printf(
          Locale.ROOT,
          "%s,%s,%d %.0f %.0f %s%n",
          type,
          distribution,
          size,
          times.median(),
          times.mean(),
          lastReason());
    }

    private static String lastReason() {
      return System.getProperty("gpu.enable") == null
          ? ""
          : Gpu.lastDecision().map(decision -> decision.reason().code()).orElse("");
    }
  }
}
