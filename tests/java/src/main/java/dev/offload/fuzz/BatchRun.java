package dev.offload.fuzz;

import dev.offload.Decision;
import dev.offload.Gpu;
import dev.offload.Reason;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs the programs of a {@link Batch} through Offload and on the JVM alone, and prints the counts
 * by outcome, then how many row programs had a loop spread over threads or a reduction shared, and
 * how many programs ran in shards, and how many of those with each {@link Family} ran on the GPU.
 * For pipelines it also prints why some were split, trapped or refused, and fails if too few ran.
 * For sequences it prints how many moved under half of the bytes that their calls touch. It needs
 * the agent and {@code -Dgpu.enforce=all}. A failure prints its seed, the first few also their
 * source, and the exit status is 1.
 *
 * <p>Usage: {@code BatchRun FOLDER [SEED...]}, with {@code -Dthreads=N} for fewer than one a core.
 */
public final class BatchRun {
  /** The second round finds the first one's kernel, but has other sizes, classes and aliases. */
  private static final int ROUNDS = 2;

  private static final int PROGRAMS_BETWEEN_REPORTS = 200;
  private static final int MOST_SOURCES = 3;
  private static final int MOST_MINUTES = 2;
  private static final int MOST_SEEDS_OF_A_CAUSE = 3;

  /** A tenth of the pipelines throw. */
  private static final int LEAST_PERCENT_ON_GPU = 75;

  private static final Pattern SPLIT =
      Pattern.compile("the JDK ran the stream from \\w+ on( \\(.*\\))?");

  /** A program's outcome is the last of its rounds' in this order. */
  private enum Outcome {
    EQUAL_ON_GPU,
    EQUAL_WHEN_SPLIT,
    EQUAL_AFTER_TRAP,
    /** Only for pipelines, of which a few may be. */
    EQUAL_WHEN_REFUSED,
    NOT_ON_GPU,
    DIFFERENT;

    boolean ranOnGpu() {
      return compareTo(EQUAL_WHEN_SPLIT) <= 0;
    }

    boolean failed() {
      return compareTo(NOT_ON_GPU) >= 0;
    }
  }

  private record Verdict(Outcome outcome, String detail, String cause) {
    Verdict(Outcome outcome, String detail) {
      this(outcome, detail, null);
    }
  }

  private record Offloaded(Trial trial, Optional<Decision> decision, Traffic traffic) {
    static Offloaded run(Program program, long inputs) {
      Traffic before = Traffic.ofProcess();
      Trial trial = Trial.of(program, inputs, true);
      return new Offloaded(trial, Gpu.lastDecision(), Traffic.ofProcess().since(before));
    }
  }

  private final Path folder;
  private final ClassLoader programs;
  private final Map<String, Integer> written = new ConcurrentSkipListMap<>();
  private final Map<String, Integer> onGpu = new ConcurrentHashMap<>();
  private final Set<Long> spread = ConcurrentHashMap.newKeySet();
  private final Set<Long> shared = ConcurrentHashMap.newKeySet();
  private final Set<Long> sharded = ConcurrentHashMap.newKeySet();
  private final Set<Long> keptInputs = ConcurrentHashMap.newKeySet();
  private final Set<Long> keptResults = ConcurrentHashMap.newKeySet();
  private final Map<String, Set<Long>> causes = new ConcurrentSkipListMap<>();
  private int sourcesPrinted;

  private BatchRun(Path folder) throws IOException {
    this.folder = folder;
    this.programs = new URLClassLoader(new URL[] {folder.toUri().toURL()});
  }

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    List<Long> seeds =
        args.length > 1 ? Stream.of(args).skip(1).map(Long::valueOf).toList() : seedsIn(folder);
    BatchRun run = new BatchRun(folder);
    int threads = Integer.getInteger("threads", Runtime.getRuntime().availableProcessors());
    Map<Outcome, Integer> counts = new EnumMap<>(Outcome.class);
    for (int first = 0; first < seeds.size(); first += PROGRAMS_BETWEEN_REPORTS) {
      int end = Math.min(first + PROGRAMS_BETWEEN_REPORTS, seeds.size());
      run.checkAll(seeds.subList(first, end), threads)
          .forEach(outcome -> counts.merge(outcome, 1, Integer::sum));
      if (end < seeds.size()) {
        System.out.println("so far: " + counts);
      }
    }
    for (Outcome outcome : Outcome.values()) {
      System.out.println(label(outcome) + ": " + counts.getOrDefault(outcome, 0));
    }
    List<Long> rowSeeds = seeds.stream().filter(Source::isRowProgram).toList();
    long spread = rowSeeds.stream().filter(run.spread::contains).count();
    System.out.println("row programs spread: " + spread);
    System.out.println("row programs not spread: " + (rowSeeds.size() - spread));
    System.out.println("programs with a shared reduction: " + run.shared.size());
    System.out.println("programs in shards: " + run.sharded.size());
    if (seeds.stream().anyMatch(Source::isSequence)) {
      System.out.println(
          "sequences that uploaded under half of what they read: " + run.keptInputs.size());
      System.out.println(
          "sequences that downloaded under half of what they wrote: " + run.keptResults.size());
    }
    run.written.forEach(
        (family, count) ->
            System.out.printf(
                "with %s on gpu: %s of %s%n", family, run.onGpu.getOrDefault(family, 0), count));
    run.causes.forEach(
        (cause, all) ->
            System.out.printf(
                "%s: %s, such as %s%n",
                cause, all.size(), all.stream().limit(MOST_SEEDS_OF_A_CAUSE).toList()));
    int onGpu =
        counts.entrySet().stream()
            .filter(count -> count.getKey().ranOnGpu())
            .mapToInt(Map.Entry::getValue)
            .sum();
    boolean tooFew =
        seeds.stream().anyMatch(Source::isPipeline)
            && 100 * onGpu < LEAST_PERCENT_ON_GPU * seeds.size();
    System.out.printf(
        "wholly or partly on gpu: %s of %s%s%n",
        onGpu, seeds.size(), tooFew ? ", which is too few" : "");
    System.exit(
        seeds.isEmpty() || tooFew || counts.keySet().stream().anyMatch(Outcome::failed) ? 1 : 0);
  }

  private static List<Long> seedsIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.matches("P\\d+\\.class"))
          .map(name -> Long.valueOf(name.replaceAll("\\D", "")))
          .sorted()
          .toList();
    }
  }

  /**
   * A sequence has its last round with no other thread. Only the process has counts of calls and
   * bytes, and beside other threads a look-ahead trusts no field.
   */
  private List<Outcome> checkAll(List<Long> seeds, int threads) throws Exception {
    List<Callable<Outcome>> checks = new ArrayList<>();
    seeds.forEach(
        seed -> checks.add(() -> check(seed, 0, Source.isSequence(seed) ? ROUNDS - 1 : ROUNDS)));
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    Iterator<Future<Outcome>> earlier = pool.invokeAll(checks).iterator();
    pool.shutdown();
    List<Outcome> outcomes = new ArrayList<>();
    for (long seed : seeds) {
      Outcome outcome = earlier.next().get();
      boolean goesOn = Source.isSequence(seed) && !outcome.failed();
      outcomes.add(goesOn ? check(seed, ROUNDS - 1, ROUNDS) : outcome);
    }
    return outcomes;
  }

  private Outcome check(long seed, int firstRound, int endRound)
      throws IOException, ReflectiveOperationException, InterruptedException {
    Class<? extends Program> type =
        programs.loadClass(Source.className(seed)).asSubclass(Program.class);
    Outcome worst = Outcome.EQUAL_ON_GPU;
    boolean ranOnGpu = false;
    for (int round = firstRound; round < endRound && !worst.failed(); round++) {
      Verdict verdict = compare(type, seed, round);
      if (verdict.cause != null) {
        // Without the numbers of seeds, names and lines, equal causes are counted together.
        String cause = label(verdict.outcome) + ", as " + verdict.cause.replaceAll("\\d+", "N");
        causes.computeIfAbsent(cause, unused -> new ConcurrentSkipListSet<>()).add(seed);
      }
      if (verdict.outcome.failed()) {
        report(seed, round, verdict);
      }
      if (verdict.outcome.ranOnGpu()) {
        ranOnGpu = true;
        Map.of(" spread ", spread, " shared by ", shared, " pieces", sharded)
            .forEach(
                (words, seeds) -> {
                  if (verdict.detail.contains(words)) {
                    seeds.add(seed);
                  }
                });
      }
      worst = Library.larger(worst, verdict.outcome);
    }
    if (endRound < ROUNDS && !worst.failed()) {
      return worst;
    }
    for (String family : type.getConstructor().newInstance().families()) {
      written.merge(family, 1, Integer::sum);
      onGpu.merge(family, ranOnGpu && !worst.failed() ? 1 : 0, Integer::sum);
    }
    return worst;
  }

  private Verdict compare(Class<? extends Program> type, long seed, int round)
      throws ReflectiveOperationException, InterruptedException {
    long inputs = seed * ROUNDS + round;
    // Offload goes first, to meet classes that are not initialised yet. A new thread has no
    // earlier decision.
    Program program = type.getConstructor().newInstance();
    FutureTask<Offloaded> task = new FutureTask<>(() -> Offloaded.run(program, inputs));
    boolean isAlone = Source.isSequence(seed) && round == ROUNDS - 1;
    ForkJoinPool pool = isAlone ? ForkJoinPool.commonPool() : new ForkJoinPool(2);
    Offloaded actual;
    try {
      if (isAlone) {
        task.run();
      } else {
        pool.execute(task);
      }
      actual = task.get(MOST_MINUTES, TimeUnit.MINUTES);
    } catch (TimeoutException e) {
      return new Verdict(Outcome.DIFFERENT, "the call did not end:" + stacks());
    } catch (ExecutionException e) {
      return new Verdict(Outcome.DIFFERENT, "the call threw " + e.getCause());
    } finally {
      pool.shutdown();
    }
    // A parallel stream throws while other tasks run on, and they use the static fields that the
    // next trial sets.
    if (!(isAlone
        ? pool.awaitQuiescence(MOST_MINUTES, TimeUnit.MINUTES)
        : pool.awaitTermination(MOST_MINUTES, TimeUnit.MINUTES))) {
      return new Verdict(Outcome.DIFFERENT, "the stream's tasks did not end:" + stacks());
    }
    Trial expected = Trial.of(type.getConstructor().newInstance(), inputs, false);
    String decision =
        actual.decision.map(Decision::toString).orElse("Offload did not see the call");
    Optional<String> difference = Difference.between(expected, actual.trial);
    if (difference.isPresent()) {
      return new Verdict(Outcome.DIFFERENT, difference.get() + "; " + decision);
    }
    if (Source.isSequence(seed)) {
      return judgeSequence(seed, actual, isAlone);
    }
    Reason reason = actual.decision.map(Decision::reason).orElse(Reason.DISABLED);
    if (reason == Reason.TRAP && (expected.thrown != null || expected.caught)) {
      String thrown =
          expected.thrown == null ? "what it catches" : expected.thrown.getClass().getSimpleName();
      return new Verdict(Outcome.EQUAL_AFTER_TRAP, decision, "the program throws " + thrown);
    }
    // A slice may leave nothing.
    boolean isEmpty = actual.decision.filter(made -> made.elementCount() == 0).isPresent();
    if ((reason == Reason.UNTRANSLATABLE || isEmpty) && Source.isPipeline(seed)) {
      String cause = actual.decision.orElseThrow().detail();
      return new Verdict(Outcome.EQUAL_WHEN_REFUSED, decision, cause);
    }
    if (reason != Reason.ENFORCED) {
      return new Verdict(Outcome.NOT_ON_GPU, decision);
    }
    Matcher split = SPLIT.matcher(decision);
    return split.find() && Source.isPipeline(seed)
        ? new Verdict(Outcome.EQUAL_WHEN_SPLIT, decision, split.group())
        : new Verdict(Outcome.EQUAL_ON_GPU, decision);
  }

  private Verdict judgeSequence(long seed, Offloaded actual, boolean ranAlone) {
    Trial trial = actual.trial;
    Traffic traffic = actual.traffic;
    if (trial.thrown != null) {
      return new Verdict(Outcome.DIFFERENT, "nothing was compared, as it threw " + trial.thrown);
    }
    if (ranAlone && 2 * traffic.bytesUp() < trial.bytesRead) {
      keptInputs.add(seed);
    }
    if (ranAlone && 2 * traffic.bytesDown() < trial.bytesWritten) {
      keptResults.add(seed);
    }
    return new Verdict(
        traffic.calls() < trial.calls ? Outcome.NOT_ON_GPU : Outcome.EQUAL_ON_GPU,
        "the GPU ran %s of %s calls".formatted(traffic.calls(), trial.calls));
  }

  private static String stacks() {
    StringBuilder text = new StringBuilder();
    Thread.getAllStackTraces()
        .forEach((thread, stack) -> text.append("\n" + thread + Arrays.toString(stack)));
    return text.toString();
  }

  private synchronized void report(long seed, int round, Verdict verdict) throws IOException {
    System.out.printf(
        "seed %s, round %s, %s: %s%n", seed, round, label(verdict.outcome), verdict.detail);
    if (sourcesPrinted++ < MOST_SOURCES) {
      System.out.println(Files.readString(folder.resolve(Source.className(seed) + ".java")));
    }
  }

  private static String label(Outcome outcome) {
    return outcome.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
