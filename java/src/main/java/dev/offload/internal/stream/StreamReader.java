package dev.offload.internal.stream;

import dev.offload.internal.bridge.Operation;
import dev.offload.internal.bridge.Pipeline;
import dev.offload.internal.bridge.Pipeline.Step;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Spliterator;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the JDK's pipelines: all that Offload knows of their private fields is here. It calls each
 * handle with its field's own type, for which the JDK need not generate code.
 */
final class StreamReader {
  private static final char NOT_PRIMITIVE = 'L';

  private final Lookup inJdk;
  private final VarHandle previousStage;
  private final VarHandle sourceStage;
  private final VarHandle sourceSpliterator;
  private final VarHandle linkedOrConsumed;

  // By classes of the JDK only.
  private final Map<Class<?>, Source> sources = new ConcurrentHashMap<>();
  private final Map<Class<?>, Stage> stages = new ConcurrentHashMap<>();

  /** A kind of spliterator: a range has {@code last}, and an array has {@code array}. */
  private record Source(
      VarHandle position, VarHandle end, @Nullable VarHandle last, @Nullable VarHandle array) {
    long positionOf(Spliterator<?> spliterator) {
      return position.varType() == long.class
          ? (long) position.get(spliterator)
          : (long) (int) position.get(spliterator);
    }

    @Nullable Object arrayOf(Spliterator<?> spliterator) {
      return array == null ? null : (Object) array.get(spliterator);
    }
  }

  /** A kind of stage. One with neither a step nor a refusal changes at most the type. */
  private record Stage(
      @Nullable Step step, @Nullable VarHandle function, @Nullable String refusal) {}

  StreamReader(Lookup inJdk) throws ReflectiveOperationException {
    this.inJdk = inJdk;
    Preloader.initialiseBeforeAnyStream();
    Class<?> pipeline = Class.forName("java.util.stream.AbstractPipeline", false, null);
    previousStage = field(pipeline, "previousStage", pipeline);
    sourceStage = field(pipeline, "sourceStage", pipeline);
    sourceSpliterator = field(pipeline, "sourceSpliterator", Spliterator.class);
    linkedOrConsumed = field(pipeline, "linkedOrConsumed", boolean.class);
  }

  /** Returns null where there is nothing to decide, as when the JDK is about to throw. */
  @Nullable StreamJob read(
      Object stream, String terminal, @Nullable Number identity, @Nullable Object function)
      throws ReflectiveOperationException {
    Operation operation = StreamJob.operationOf(terminal);
    boolean takesFunction = operation == Operation.FOR_EACH || operation == Operation.REDUCE;
    Object head = (Object) sourceStage.get(stream);
    Spliterator<?> spliterator = (Spliterator<?>) (Object) sourceSpliterator.get(head);
    if ((takesFunction && function == null)
        || (boolean) linkedOrConsumed.get(stream)
        || spliterator == null) {
      return null;
    }

    long count;
    boolean sized;
    try {
      count = spliterator.estimateSize();
      sized = spliterator.hasCharacteristics(Spliterator.SIZED);
    } catch (RuntimeException e) {
      return null; // It will throw for the JDK too.
    }
    Source source = sized ? sourceOf(spliterator.getClass()) : null;
    Pipeline start =
        new Pipeline(
            source == null ? null : source.arrayOf(spliterator),
            typeOf(head),
            source == null ? 0 : source.positionOf(spliterator),
            count,
            identity,
            StreamPool.hasOneThread());
    if (source != null) {
      return readStages(stream, start, operation, function);
    } else if (!sized && count == Long.MAX_VALUE) {
      return null;
    }
    String refusal =
        "the source is neither a range nor an array of primitives, but a "
            + spliterator.getClass().getName();
    return withTerminal(stream, start, operation, function, refusal);
  }

  /** Returns what the stream's site has to repeat, if anything. */
  @Nullable Repeat repeatAt(Object stream, @Nullable Object function)
      throws ReflectiveOperationException {
    Object last = function;
    if (last == null && stream != (Object) sourceStage.get(stream)) {
      VarHandle ofStage = stageOf(stream.getClass()).function();
      last = ofStage == null ? null : (Object) ofStage.get(stream);
    }
    return last == null ? null : Site.of(last).repeat;
  }

  /** Zero but for the JDK's own spliterators, which alone are sure to answer without effects. */
  long sizeOf(Object stream) {
    Object head = (Object) sourceStage.get(stream);
    Spliterator<?> source = (Spliterator<?>) (Object) sourceSpliterator.get(head);
    return source != null && sources.containsKey(source.getClass()) ? source.estimateSize() : 0;
  }

  /** Leaves a stream that {@link #read} accepted as the JDK's terminal would. */
  void consume(Object stream) throws ReflectiveOperationException {
    Object head = (Object) sourceStage.get(stream);
    Object spliterator = (Object) sourceSpliterator.get(head);
    linkedOrConsumed.set(stream, true);
    sourceSpliterator.set(head, (Object) null);
    // The application may have given the spliterator to StreamSupport, and kept it.
    Source source = spliterator == null ? null : sourceOf(spliterator.getClass());
    if (source == null) {
      return;
    } else if (source.position().varType() == long.class) {
      source.position().set(spliterator, (long) source.end().get(spliterator));
    } else {
      source.position().set(spliterator, (int) source.end().get(spliterator));
    }
    if (source.last() != null) {
      source.last().set(spliterator, 0);
    }
  }

  private @Nullable StreamJob readStages(
      Object stream, Pipeline start, Operation terminal, @Nullable Object function)
      throws ReflectiveOperationException {
    Object head = (Object) sourceStage.get(stream);
    // A sort of the result comes to the same, and is a call of its own.
    boolean sortsResult =
        terminal == Operation.TO_ARRAY
            && isSorted(stream)
            && (Object) previousStage.get(stream) != head;
    Object last = sortsResult ? (Object) previousStage.get(stream) : stream;
    Deque<Object> inOrder = new ArrayDeque<>();
    for (Object stage = last; stage != head; stage = (Object) previousStage.get(stage)) {
      inOrder.push(stage);
    }
    Pipeline pipeline = start;
    while (!inOrder.isEmpty()) {
      Object stage = inOrder.pop();
      Stage kind = stageOf(stage.getClass());
      if (kind.refusal() != null) {
        return withTerminal(stream, pipeline, terminal, function, kind.refusal());
      } else if (kind.step() != null && kind.function() != null) {
        pipeline = pipeline.then(kind.step(), typeOf(stage), (Object) kind.function().get(stage));
      } else if (typeOf(stage) != pipeline.lastType()) {
        pipeline = pipeline.then(Step.WIDEN, typeOf(stage), null);
      }
    }
    boolean keepsSize = !pipeline.has(Step.FILTER);
    if (keepsSize && terminal == Operation.COUNT) {
      return null; // The JDK knows the answer, and runs no function.
    }
    boolean tooLong =
        keepsSize
            && terminal == Operation.TO_ARRAY
            && pipeline.count >= StreamJob.TOO_LONG_FOR_ARRAY;
    StreamJob job =
        withTerminal(
            stream,
            pipeline,
            terminal,
            function,
            tooLong ? "the stream is too long for an array" : null);
    job.sortsResult = sortsResult;
    return job;
  }

  private static boolean isSorted(Object stage) {
    return stage.getClass().getName().startsWith("java.util.stream.SortedOps$");
  }

  private StreamJob withTerminal(
      Object stream,
      Pipeline steps,
      Operation terminal,
      @Nullable Object function,
      @Nullable String refusal)
      throws ReflectiveOperationException {
    Pipeline pipeline = steps.then(StreamJob.stepOf(terminal), typeOf(stream), function);
    if (function == null || !isInParallelSetAll(function.getClass())) {
      return new StreamJob(stream, terminal, pipeline, pipeline.lastFunction(), refusal);
    }
    // That function is the JDK's, and the same for all callers.
    VarHandle generator = stageOf(function.getClass()).function();
    Object userFunction = generator == null ? function : (Object) generator.get(function);
    return new StreamJob(stream, Operation.PARALLEL_SET_ALL, pipeline, userFunction, refusal);
  }

  private static char typeOf(Object stage) {
    if (stage instanceof IntStream) {
      return 'I';
    } else if (stage instanceof LongStream) {
      return 'J';
    }
    return stage instanceof DoubleStream ? 'D' : NOT_PRIMITIVE;
  }

  private static boolean isInParallelSetAll(Class<?> function) {
    return function.getName().startsWith("java.util.Arrays$$Lambda");
  }

  private @Nullable Source sourceOf(Class<?> type) throws ReflectiveOperationException {
    Source source = sources.get(type);
    if (source == null) {
      source =
          switch (type.getName()) {
            case "java.util.stream.Streams$RangeIntSpliterator" -> range(type, int.class);
            case "java.util.stream.Streams$RangeLongSpliterator" -> range(type, long.class);
            case "java.util.Spliterators$IntArraySpliterator" -> array(type, int[].class);
            case "java.util.Spliterators$LongArraySpliterator" -> array(type, long[].class);
            case "java.util.Spliterators$DoubleArraySpliterator" -> array(type, double[].class);
            default -> null;
          };
      if (source != null) {
        sources.put(type, source);
      }
    }
    return source;
  }

  private Source range(Class<?> owner, Class<?> number) throws ReflectiveOperationException {
    return new Source(
        field(owner, "from", number),
        field(owner, "upTo", number),
        field(owner, "last", int.class),
        null);
  }

  private Source array(Class<?> owner, Class<?> array) throws ReflectiveOperationException {
    return new Source(
        field(owner, "index", int.class),
        field(owner, "fence", int.class),
        null,
        field(owner, "array", array));
  }

  private Stage stageOf(Class<?> type) throws ReflectiveOperationException {
    Stage stage = stages.get(type);
    if (stage == null) {
      stage = classify(type);
      stages.put(type, stage);
    }
    return stage;
  }

  /** The stages are anonymous classes, which differ in the kind of function that they capture. */
  private Stage classify(Class<?> type) throws ReflectiveOperationException {
    return switch (type.getNestHost().getSimpleName()) {
      case "IntPipeline", "LongPipeline", "DoublePipeline", "Arrays" -> classifyByFunction(type);
      case "SliceOps" -> refused("limit or skip");
      case "SortedOps" -> refused("sorted, other than just before toArray");
      case "WhileOps" -> refused("takeWhile or dropWhile");
      default -> refused(type.getName());
    };
  }

  private Stage classifyByFunction(Class<?> type) throws ReflectiveOperationException {
    for (Field field : type.getDeclaredFields()) {
      if (!field.getType().isInterface()) {
        continue;
      }
      String kind = field.getType().getName();
      VarHandle function = field(type, field.getName(), field.getType());
      if (kind.endsWith("MapMultiConsumer")) {
        return refused("mapMulti");
      } else if (kind.endsWith("Consumer")) {
        return new Stage(Step.PEEK, function, null);
      } else if (kind.endsWith("Predicate")) {
        return new Stage(Step.FILTER, function, null);
      } else if (kind.endsWith("UnaryOperator") || kind.contains("To")) {
        return new Stage(Step.MAP, function, null);
      }
      boolean toObjects = Stream.class.isAssignableFrom(type);
      return new Stage(
          null, function, refusal(toObjects ? "boxed, mapToObj or distinct" : "flatMap"));
    }
    return new Stage(null, null, null);
  }

  private static Stage refused(String stage) {
    return new Stage(null, null, refusal(stage));
  }

  private static String refusal(String stage) {
    return "the stream has a stage that a kernel lacks: " + stage;
  }

  private VarHandle field(Class<?> owner, String name, Class<?> type)
      throws ReflectiveOperationException {
    return MethodHandles.privateLookupIn(owner, inJdk).findVarHandle(owner, name, type);
  }
}
