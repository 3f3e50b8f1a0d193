package dev.offload.bench;

import dev.offload.bench.Workloads.Job;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/**
 * Times the jobs of {@code Speed} without and with the agent, checks that the checksums are equal,
 * and prints CSV. With no names it runs all jobs.
 *
 * <p>{@code WorkloadSpeed best [JOB...]} compares best times, with one JVM for each side. {@code
 * WorkloadSpeed first ROUNDS [JOB...]} compares the medians of first times, with one JVM for each
 * job, side and round.
 */
public final class WorkloadSpeed {
  private static final String ONCE = "-Dreps=1";

  private WorkloadSpeed() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    List<String> words = List.of(args);
    if (args.length >= 1 && args[0].equals("best")) {
      compareBest(words.subList(1, args.length));
    } else if (args.length >= 2 && args[0].equals("first") && args[1].matches("[1-9]\\d{0,3}")) {
      compareFirst(Integer.parseInt(args[1]), words.subList(2, args.length));
    } else {
      System.err.println("usage: WorkloadSpeed best [JOB...], or first ROUNDS [JOB...]");
      System.exit(2);
    }
  }

  private static void compareBest(List<String> names) throws IOException, InterruptedException {
    List<Job> plain = Workloads.plain(names);
    List<Job> offloaded = Workloads.withAgent(names);
    System.out.println("job,plain_best_ms,agent_best_ms,speedup");
    double logarithms = 0;
    for (int i = 0; i < plain.size(); i++) {
      Job job = plain.get(i);
      job.requireSameResult(offloaded.get(i));
      double without = job.millis("best_ms");
      double with = offloaded.get(i).millis("best_ms");
      logarithms += Math.log(without / with);
      System.out.printf(
          Locale.ROOT, "%s,%.1f,%.1f,%.2f%n", job.name(), without, with, without / with);
    }
    System.out.printf(Locale.ROOT, "geometric mean,,,%.2f%n", Math.exp(logarithms / plain.size()));
  }

  private static void compareFirst(int rounds, List<String> names)
      throws IOException, InterruptedException {
    System.out.println("job,plain_first_ms,agent_first_ms,agent_over_plain,least_ratio,most_ratio");
    for (String name : names.isEmpty() ? Workloads.names() : names) {
      Samples without = new Samples();
      Samples with = new Samples();
      Samples ratios = new Samples();
      for (int round = 0; round < rounds; round++) {
        Job plain = Workloads.plain(List.of(name), ONCE).get(0);
        Job offloaded = Workloads.withAgent(List.of(name), ONCE).get(0);
        plain.requireSameResult(offloaded);
        without.add(plain.millis("first_ms"));
        with.add(offloaded.millis("first_ms"));
        ratios.add(offloaded.millis("first_ms") / plain.millis("first_ms"));
      }
      System.out.printf(
          Locale.ROOT,
          "%s,%.1f,%.1f,%.2f,%.2f,%.2f%n",
          name,
          without.median(),
          with.median(),
          with.median() / without.median(),
          ratios.quantile(0),
          ratios.quantile(1));
    }
  }
}
