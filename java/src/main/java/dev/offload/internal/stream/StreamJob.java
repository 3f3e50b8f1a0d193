package dev.offload.internal.stream;

import dev.offload.Reason;
import dev.offload.internal.bridge.Call;
import dev.offload.internal.bridge.Engine;
import dev.offload.internal.bridge.NativeLambdas;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Outcome;
import dev.offload.internal.bridge.Pipeline.Step;
import dev.offload.internal.bridge.Routing;
import dev.offload.internal.config.Feature;
import dev.offload.internal.config.Kept;
import dev.offload.internal.config.Settings;
import dev.offload.internal.heap.Difference;
import java.lang.ref.Reference;
import java.lang.reflect.Array;
import java.util.Spliterator;
import org.jspecify.annotations.Nullable;

/** A call of a parallel stream's terminal. */
final class StreamJob extends LambdaJob {
  private static final boolean KEEPS_RESULTS = Settings.CURRENT.keep.contains(Kept.RESULTS);

  private final StreamReader reader;
  private final Object stream;
  private final StreamSource source;
  private final Terminal terminal;
  private final Splits splits;

  /** Where the hook looks for a decision to repeat. */
  private final @Nullable Site entrance;

  /** Why no kernel can take the stream, whatever its functions are. */
  private @Nullable String refusalOfStream;

  private Split split;
  private @Nullable String whyShortened;

  private boolean enteredJdk;
  private @Nullable Object resultOfJdk;
  private @Nullable StreamParts parts;
  private boolean hasResult;
  private @Nullable Object result;

  StreamJob(
      StreamReader reader,
      Object stream,
      Terminal terminal,
      StreamSource source,
      Splits splits,
      @Nullable Site entrance,
      @Nullable String refusal)
      throws ReflectiveOperationException {
    super(Feature.STREAMS, operationOf(terminal), splits.bare(), null, refusal);
    this.reader = reader;
    this.stream = stream;
    this.terminal = terminal;
    this.source = source;
    this.splits = splits;
    this.entrance = entrance;
    refusalOfStream = refusal;
    split = Split.whole(pipeline, null, null);
    if (refusal == null && !takeNextSplit()) {
      this.refusal = splits.lackOfWork();
    }
    while (userFunction != null && site().isRefused() && shorten(site().refusal)) {}
  }

  private static Operation operationOf(Terminal terminal) {
    Object function = terminal.function();
    return function != null && function.getClass().getName().startsWith("java.util.Arrays$$Lambda")
        ? Operation.PARALLEL_SET_ALL
        : terminal.operation;
  }

  static String refusalOf(Spliterator<?> spliterator) {
    return "the source is no range, array, string or whole collection with a spliterator of the JDK's,"
        + " but a "
        + spliterator.getClass().getName()
        + "; copy it into a list";
  }

  private boolean takeNextSplit() throws ReflectiveOperationException {
    Split next = splits.next();
    if (next == null) {
      return false;
    }
    split = next;
    pipeline = next.pipeline();
    userFunction = next.userFunction();
    boolean tooLong =
        pipeline.has(Step.TO_ARRAY)
            && !pipeline.has(Step.FILTER)
            && pipeline.count >= Gathering.TOO_LONG_FOR_ARRAY;
    refusal = tooLong ? "the stream is too long for an array" : null;
    if (source.form == StreamSource.Form.COLLECTION && source.array != null) {
      useCopy(source.array);
    }
    return true;
  }

  @Override
  boolean shorten(@Nullable String problem) {
    try {
      if (refusal != null || !takeNextSplit()) {
        return false;
      }
      whyShortened = problem;
      return true;
    } catch (ReflectiveOperationException e) {
      return false; // The first split would have met it.
    }
  }

  @Override
  @Nullable Reason prepare(Routing routing, Call details) {
    boolean mayKeepFew = pipeline.has(Step.FILTER) && split.reducer() instanceof Finishing;
    if (split.keepsMore() && !mayKeepFew && pipeline.count > StreamParts.resultsThatFit()) {
      details.problem = "the heap has no room for the results from which the JDK would finish";
      return Reason.HOST_MEMORY;
    }
    return source.needsCopy() ? copySource(routing, details) : null;
  }

  private @Nullable Reason copySource(Routing routing, Call details) {
    long start = System.nanoTime();
    SourceCopy copy = new SourceCopy(source);
    if (copy.hasOwnIterator() && splits.mayStopEarly) {
      details.problem =
          refusal =
              refusalOfStream =
                  "the stream may need only a part of a collection with its own iterator; copy it into a list";
      return Reason.UNTRANSLATABLE;
    }
    Object array = null;
    boolean lacksRoom;
    try {
      array = copy.lacksRoom() ? null : copy.take();
      lacksRoom = array == null && copy.lacksRoom();
    } catch (OutOfMemoryError e) {
      lacksRoom = true;
    }
    long length = array == null ? 0 : Array.getLength(array);
    if (lacksRoom) {
      details.problem = "the heap has no room for a copy of the stream's source";
      return Reason.HOST_MEMORY;
    } else if (array == null || length == 0 || (source.isSized && length != source.count)) {
      details.problem =
          refusal =
              refusalOfStream =
                  "the stream's source cannot be copied, or has changed; copy it into a list";
      return Reason.UNTRANSLATABLE;
    }
    source.copy = copy;
    source.array = site().earliestLike(array);
    useCopy(source.array);
    routing.copyingNanos = System.nanoTime() - start;
    return null;
  }

  private void useCopy(Object array) {
    pipeline = pipeline.over(array, source.isSized ? pipeline.count : Array.getLength(array));
  }

  @Override
  Site site() {
    return split.isShortlisted() ? super.site().shortlisting() : super.site();
  }

  @Override
  boolean isDivisible() {
    return split.isDivisible();
  }

  @Override
  boolean isShareable() {
    return super.isShareable() && !source.needsCopy();
  }

  @Override
  void runOnJvm() {
    enteredJdk = true;
    resultOfJdk = terminal.runPastHook(Call.ofThisThread(), stream);
  }

  @Override
  Parts inParts() {
    LeafStreams leaves = new LeafStreams(pipeline, source.ranges);
    parts =
        split.reducer() == null
            ? StreamParts.of(terminal.operation, leaves)
            : new ReducedParts(split, leaves, site().tails);
    return parts;
  }

  @Override
  double savableShare(Site site, double nanosEach) {
    if (!split.leavesWork() || (parts != null && split.tail() != null)) {
      return 1; // Any tail is yet to run.
    }
    site.tails.noteWhole(nanosEach);
    return site.tails.kernelShare(nanosEach);
  }

  /** It may be the comparator's, which a shorter kernel leaves to the JDK. */
  @Override
  void noteTrap(@Nullable String problem) {
    if (split.isShortlisted()) {
      site().noteRefusal(problem, 0);
    }
  }

  @Override
  @Nullable String leftToJdk() {
    String part = split.leftToJdk();
    return part == null || whyShortened == null ? part : part + " (" + whyShortened + ")";
  }

  @Override
  @Nullable Reason keepSource(Call details) {
    // A copy needs the native library. Without it, the appraisal says why.
    boolean copies = refusal == null && source.needsCopy() && Engine.load();
    return copies ? copySource(new Routing(), details) : null;
  }

  @Override
  LambdaJob afresh() {
    try {
      return new StreamJob(
          reader, stream, terminal, source, splits.afresh(), null, refusalOfStream);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this job has been made of the same stream", e);
    }
  }

  @Override
  boolean lacksWork() {
    return refusal != null && refusalOfStream == null && splits.lacksFunctions();
  }

  @Override
  @Nullable String refusalOfStep() {
    return splits.leavesStep() ? whyShortened : null;
  }

  private StreamComparison comparison() {
    return new StreamComparison(split, pipeline, terminal, splits);
  }

  @Override
  @Nullable String obstacleToComparing(boolean kernelWrites) {
    return comparison().obstacle(kernelWrites);
  }

  @Override
  void runForComparison(Outcome outcome) {
    if (comparison().endsWithKernel()) {
      comparison().runKernelOnJvm(outcome);
    } else {
      runOnJvm();
    }
  }

  @Override
  @Nullable String differenceOfResults(Difference search, Outcome ofGpu, Outcome ofJvm) {
    return resultOfJdk == null
        ? comparison().differenceOfElements(ofGpu, ofJvm)
        : comparison().differenceOfResults(search, ofGpu, resultOfJdk);
  }

  @Override
  void allowRepeats(Site site, Repeat repeat) {
    // The hook knows only the size of the whole source.
    if (entrance != null && pipeline.count == source.count) {
      site.repeat = entrance.repeat = repeat;
    }
  }

  @Override
  boolean mayDefer() {
    return KEEPS_RESULTS && refusal == null && split.reducer() == null && source.form.isPlain();
  }

  /** Follows the call's decision, and is as {@link StreamHook#apply} returns it. */
  @Override
  @Nullable Object result(Outcome outcome) {
    if (!hasResult) {
      hasResult = true;
      result = finish(outcome);
    }
    return outcome.failure != null ? outcome.failure : result;
  }

  private @Nullable Object finish(Outcome outcome) {
    try {
      if (!enteredJdk && (outcome.failure != null || hasRun(outcome))) {
        reader.consume(stream);
        reader.exhaust(source);
      }
      return outcome.failure != null ? null : complete(outcome);
    } catch (Throwable e) {
      return e; // The work is done, and must not be done again.
    }
  }

  /** Whether some side other than the JDK has run the stream, or its first part. */
  private boolean hasRun(Outcome outcome) {
    return outcome.ranOnGpu || (parts != null && parts.isFinished);
  }

  /** Runs what is left of the stream. */
  private @Nullable Object complete(Outcome outcome) {
    if (!hasRun(outcome)) {
      return resultOfJdk;
    }
    long start = System.nanoTime();
    Reducer reducer = split.reducer();
    Object total;
    if (parts != null) {
      total = parts.result;
    } else {
      total =
          reducer == null
              ? new StreamResults(terminal.operation, pipeline, outcome).result()
              : split.containerOf(outcome, 0, pipeline.count);
    }
    checkSource();
    if (reducer == null) {
      return total;
    }
    Object last =
        split.tail() == null ? reducer.finish(total) : runTail(split.tail(), reducer, total);
    if (split.tail() != null && split.tail().endsWithHead()) {
      checkSource(); // The JDK would still have been going through it.
    }
    if (split.leavesWork() && (parts == null || split.tail() != null)) {
      noteTail(System.nanoTime() - start);
    }
    return last;
  }

  /**
   * The JDK may take a slice of a collection before it runs a function, but not of one with an
   * array.
   */
  private void checkSource() {
    if (source.copy == null || !splits.narrowsSource) {
      source.checkUnchanged();
    }
  }

  /** The library would otherwise go on counting the tail's time as a gain. */
  private void noteTail(long nanos) {
    Site site = site();
    double count = (double) pipeline.count;
    double savedEach = site.tails.noteTail((double) nanos / count);
    if (savedEach > 0 && variant != 0) {
      try {
        NativeLambdas.noteJvmTime(site.handle(), variant, pipeline.count, savedEach * count);
      } finally {
        Reference.reachabilityFence(site);
      }
    }
  }

  private static Object runTail(Tail tail, Reducer reducer, @Nullable Object total) {
    // A sort in the tail has a decision of its own, but the stream is the caller's last call.
    Call ofStream = new Call();
    ofStream.copyDecision(Call.ofThisThread());
    try {
      return tail.run(reducer.finish(total));
    } finally {
      Call.ofThisThread().copyDecision(ofStream);
    }
  }
}
