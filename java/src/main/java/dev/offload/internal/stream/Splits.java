package dev.offload.internal.stream;

import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import dev.offload.internal.comparator.Ordering;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Settings;
import dev.offload.internal.stream.Stage.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Spliterator;
import org.jspecify.annotations.Nullable;

/** The ways to run one stream, in which a kernel does less and less. */
final class Splits {
  private static final boolean BY_COST = Settings.CURRENT.usesCostModel(Feature.STREAMS);

  private final JdkFields jdk;
  private final Terminal terminal;
  private final StreamSource source;
  private final List<Stage> stages = new ArrayList<>();

  /** The whole stream. */
  private final Tail whole;

  final boolean mayStopEarly;

  /** The part of the source that is left after the slices which need no element. */
  private long skipped;

  private long count;

  /** Whether there are such slices. */
  boolean narrowsSource;

  /** How many stages take each element by itself, from the first on. */
  private int stateless;

  /** The stages that the last split has given to its kernel, or negative before the first. */
  private int taken = -1;

  Splits(JdkFields jdk, StreamSource source, List<Stage> all, Terminal terminal) {
    this.jdk = jdk;
    this.source = source;
    this.terminal = terminal;
    whole = new Tail(source.characteristics, all, terminal);
    mayStopEarly = whole.mayStopEarly();
    count = source.count;
    boolean keepsPositions = source.isSized;
    for (Stage stage : all) {
      if (keepsPositions && stage.kind() == Kind.SLICE) {
        long more = Math.min(stage.skip(), count);
        skipped += more;
        narrowsSource = true;
        count = stage.limit() < 0 ? count - more : Math.min(count - more, stage.limit());
        continue;
      }
      if (stateless == stages.size() && stage.kind().isStateless()) {
        stateless++;
      }
      keepsPositions &= stage.kind().keepsPositions();
      stages.add(stage);
    }
  }

  /** The same ways, from the first. */
  Splits afresh() {
    return new Splits(jdk, source, whole.stages(), terminal);
  }

  boolean mayGiveAnyElements() {
    return whole.mayGiveAnyElements();
  }

  /** Returns null if no more is left for a kernel. */
  @Nullable Split next() throws ReflectiveOperationException {
    if (taken < 0) {
      taken = stateless + 1;
      Split longest = stateless == stages.size() ? whole() : shortlisted();
      if (longest != null) {
        return longest;
      }
    }
    do {
      taken--;
    } while (taken > 0 && !mayEndKernel(taken));
    return taken <= 0 ? null : withTail(taken, userFunctionBefore(taken), null);
  }

  /**
   * A {@code flatMap} may change an object after giving it, and read what a later step has written.
   * So it must not run ahead of any function of the user's.
   */
  private boolean mayEndKernel(int end) throws ReflectiveOperationException {
    boolean flattens = false;
    for (Stage stage : stages.subList(0, end)) {
      flattens |= stage.kind() == Kind.FLAT_MAP;
    }
    return stages.get(end - 1).userFunction() != null
        && !(flattens && tailFrom(end).takesTurnsWithHead(jdk.mayCallProgram(terminal.function())));
  }

  private Tail tailFrom(int end) {
    return new Tail(characteristicsAfter(end), stages.subList(end, stages.size()), terminal);
  }

  /** Whether the last split leaves to the JDK a step that takes each element by itself. */
  boolean leavesStep() {
    return taken < stateless;
  }

  /** Whether none of the user's precedes the first step that no kernel has. */
  boolean lacksFunctions() {
    return userFunctionBefore(stateless) == null;
  }

  /** Why not even the first is possible. */
  String lackOfWork() {
    String end =
        stateless < stages.size() ? stages.get(stateless).kind().label : terminal.operation.label;
    for (Stage stage : stages.subList(0, stateless)) {
      if (stage.kind() == Kind.FLAT_MAP && stage.userFunction() != null) {
        return "a flatMap cannot run ahead of a function that stays on the JVM;"
            + " gather its results with toList first";
      }
    }
    return "the stream has no function of yours for a kernel to run before "
        + end
        + (end.equals(Kind.SORTED.label) ? ", and that sort has a decision of its own" : "");
  }

  /** A pipeline with no step but a terminal, for a stream that stays with the JDK. */
  Pipeline bare() {
    return steps(0, null).then(Step.COUNT, source.type, null);
  }

  private Pipeline steps(int end, @Nullable Number identity) {
    Pipeline pipeline =
        new Pipeline(
            source.array,
            source.isRange(),
            source.type,
            source.first + skipped,
            count,
            identity,
            StreamPool.hasOneThread());
    for (Stage stage : stages.subList(0, end)) {
      Step step = stage.kind().step;
      if (step != null) {
        pipeline = pipeline.then(step, stage.type(), stage.function());
      }
    }
    return pipeline;
  }

  private @Nullable Object userFunctionBefore(int end) {
    Object last = null;
    for (int index = end - 1; index >= 0 && last == null; index--) {
      last = stages.get(index).userFunction();
    }
    return last;
  }

  private int characteristicsAfter(int end) {
    return end == 0 ? source.characteristics : stages.get(end - 1).characteristics();
  }

  /** The kernel runs every stage, and at least the functions of the terminal. */
  private @Nullable Split whole() throws ReflectiveOperationException {
    char type = stages.isEmpty() ? source.type : stages.get(stateless - 1).type();
    Object own = jdk.userFunctionIn(terminal.function());
    Object userFunction = own != null ? own : userFunctionBefore(stateless);
    boolean hasPrimitiveIdentity = terminal.hasIdentity() && type != 'L';
    Pipeline steps = steps(stateless, hasPrimitiveIdentity ? (Number) terminal.argument(0) : null);
    Step step = steps.has(Step.FLAT_MAP) ? null : stepOfKernel(type);
    if (userFunction == null && (step == null || source.type == 'L' || type == 'L')) {
      return null;
    } else if (step != null) {
      Pipeline pipeline = steps.then(step, type, terminal.function());
      boolean gathers = step == Step.TO_ARRAY && steps.has(Step.FILTER);
      Reducer reducer =
          gathers ? new Gathering() : terminal.matches() ? Matching.of(terminal) : null;
      return Split.whole(pipeline, userFunction, reducer);
    } else if (terminal.operation == Operation.COLLECT) {
      return collecting(steps, own);
    }
    Reducer reducer = Reducers.of(terminal, type);
    return reducer == null ? null : inStretches(steps, userFunction, reducer);
  }

  private static Split inStretches(Pipeline steps, @Nullable Object userFunction, Reducer reducer) {
    return Split.whole(steps.then(Step.COLLECT, 'L', reducer), userFunction, reducer);
  }

  /** Null unless the kernels have a terminal of their own for it. */
  private @Nullable Step stepOfKernel(char type) {
    Step ofAnyType =
        switch (terminal.operation) {
          case FOR_EACH -> Step.FOR_EACH;
          case COUNT -> Step.COUNT;
          case ANY_MATCH, NONE_MATCH -> Step.ANY_MATCH;
          case ALL_MATCH -> Step.ANY_MISMATCH;
          default -> null;
        };
    if (ofAnyType != null || type == 'L') {
      return ofAnyType;
    }
    return switch (terminal.operation) {
      case TO_ARRAY -> Step.TO_ARRAY;
      case SUM, AVERAGE -> Step.SUM;
      case MIN, MAX -> Step.EXTREMES;
      case REDUCE -> Step.REDUCE;
      case SUMMARY_STATISTICS -> Step.STATISTICS;
      default -> null;
    };
  }

  /**
   * A map for each thread would be about as large as its stretch, so a kernel gives only the keys.
   * A collector with no function of the user's is quick anyway.
   */
  private @Nullable Split collecting(Pipeline steps, @Nullable Object userFunction)
      throws ReflectiveOperationException {
    Collecting collecting = newCollecting();
    Columns columns = Columns.of(collecting.accumulator, jdk);
    if (columns != null) {
      boolean runsAhead =
          steps.has(Step.FLAT_MAP)
              && (columns.mayCallProgram() || jdk.mayMakeOwnContainer(terminal.function()));
      return columns.userFunction == null || runsAhead
          ? null
          : withTail(stateless, columns.userFunction, columns);
    }

    return userFunction == null || collecting.isConcurrent
        ? null
        : inStretches(steps, userFunction, collecting);
  }

  /** For {@code sorted().limit()} of objects, of which a kernel then gives only a few. */
  private @Nullable Split shortlisted() {
    Stage sorted = stages.get(stateless);
    Object userFunction = userFunctionBefore(stateless);
    if (sorted.kind() != Kind.SORTED || sorted.function() == null || userFunction == null) {
      return null;
    }
    long wanted = wantedBy(stages.subList(stateless + 1, stages.size()));
    Pipeline steps = steps(stateless, null);
    Site site = Site.of(userFunction);
    if (steps.has(Step.FLAT_MAP)
        || !Screening.repaysShortlist(BY_COST ? site.times() : null, count, wanted)
        || !(BY_COST ? Engine.loaded() : Engine.load())) {
      return null;
    }
    Ordering ordering = Ordering.of(sorted.comparator());
    if (!ordering.isConsistent()
        || (count > ShortlistSelfTest.NEVER_CUT && !ShortlistSelfTest.ONLY.passes())) {
      return null;
    }
    Shortlist shortlist =
        new Shortlist(
            sorted.comparator(), ordering, (int) wanted, source, steps, site.shortlisting());
    return new Split(
        steps.then(Step.COLLECT, 'L', shortlist),
        steps.intermediateSteps() + 1,
        userFunction,
        shortlist,
        tailFrom(stateless),
        false,
        true,
        "from sorted on, for a shortlist");
  }

  private Collecting newCollecting() {
    return Collecting.of(
        terminal, (characteristicsAfter(stages.size()) & Spliterator.ORDERED) != 0);
  }

  private Split withTail(int end, @Nullable Object userFunction, @Nullable Columns columns) {
    Pipeline steps = steps(end, null);
    int leafSteps = steps.intermediateSteps() + 1;
    Tail tail = tailFrom(end);
    if (steps.has(Step.FLAT_MAP)
        && looksAtObjects(steps, tail)
        && (columns == null || columns.looksAtElements())) {
      steps = steps.then(Step.MAP, 'L', new Unchanging());
    }
    String leftToJdk = "from " + tail.start() + " on";
    boolean collects = terminal.operation == Operation.COLLECT;
    if (stateless == stages.size() && (collects || terminal.operation == Operation.FOR_EACH)) {
      Reducer last = collects ? newCollecting() : new Reducers.Effects(terminal.function());
      Pipeline rows = columns == null ? steps : steps.then(Step.MAP, 'L', columns.toRow());
      Reducer finishing = new Finishing(tail, last, columns);
      return new Split(
          gathering(rows, new Gathering()),
          leafSteps,
          userFunction,
          finishing,
          null,
          true,
          true,
          leftToJdk);
    }
    Gathering gathering = gatheringFor(tail);
    boolean keepsMore = gathering.wanted() == 0 && !keepsAll(tail);
    boolean isTrivial = tail.stages().isEmpty() && !keepsMore;
    return new Split(
        gathering(steps, gathering),
        leafSteps,
        userFunction,
        gathering,
        tail,
        keepsMore,
        !keepsMore
            && !tail.takesTurnsWithHead(terminal.function() != null)
            && !looksAtObjects(steps, tail),
        isTrivial ? null : leftToJdk);
  }

  private static boolean looksAtObjects(Pipeline steps, Tail tail) {
    return steps.lastType() == 'L' && tail.looksAtElementsInTurn();
  }

  private static Pipeline gathering(Pipeline steps, Gathering gathering) {
    if (steps.has(Step.FLAT_MAP)) {
      return steps.then(Step.COLLECT, 'L', gathering);
    }
    return steps.then(gathering.wanted() == 1 ? Step.FIND : Step.TO_ARRAY, steps.lastType(), null);
  }

  /** Without those at its start that only change each element. */
  private static List<Stage> stagesOfNote(Tail tail) {
    List<Stage> all = tail.stages();
    int first = 0;
    while (first < all.size() && all.get(first).kind().keepsPositions()) {
      first++;
    }
    return all.subList(first, all.size());
  }

  private Gathering gatheringFor(Tail tail) {
    List<Stage> rest = stagesOfNote(tail);
    boolean isOrdered = (tail.characteristics() & Spliterator.ORDERED) != 0;
    if (rest.isEmpty() && terminal.finds()) {
      return new Gathering.Some(1, isOrdered && terminal.operation == Operation.FIND_FIRST);
    }
    long wanted = wantedBy(rest);
    return wanted == 0 ? new Gathering() : new Gathering.Some(wanted, isOrdered);
  }

  /** How many of their first elements the slices at the start can use. Zero stands for all. */
  private static long wantedBy(List<Stage> rest) {
    long wanted = 0;
    for (Stage slice : rest) {
      if (slice.kind() != Kind.SLICE || slice.skip() > Integer.MAX_VALUE) {
        break;
      }
      wanted += slice.skip();
      if (slice.limit() >= 0 && slice.limit() <= Integer.MAX_VALUE) {
        return Math.max(1, wanted + slice.limit());
      }
    }
    return 0;
  }

  /** Whether the JDK too would keep every element that the tail gets. */
  private boolean keepsAll(Tail tail) {
    List<Stage> rest = stagesOfNote(tail);
    return rest.isEmpty()
        ? terminal.operation == Operation.TO_ARRAY || terminal.operation == Operation.TO_LIST
        : rest.get(0).kind() == Kind.SORTED;
  }
}
