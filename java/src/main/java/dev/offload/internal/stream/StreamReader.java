package dev.offload.internal.stream;

import dev.offload.internal.bridge.Operation;
import dev.offload.internal.config.Jdk;
import dev.offload.internal.stream.SourceReader.SourceFailure;
import dev.offload.internal.stream.Stage.Kind;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the JDK's pipelines: all that Offload knows of their private fields is here. */
final class StreamReader {
  /** A pipeline has each at its spliterator's bit. The next bit says that a stage clears it. */
  private static final int FLAGS =
      Spliterator.DISTINCT | Spliterator.SORTED | Spliterator.ORDERED | Spliterator.SIZED;

  final JdkFields jdk;
  final SourceReader sources;
  private final @Nullable StreamSelfTests tests;
  private final VarHandle previousStage;
  private final VarHandle sourceStage;
  private final VarHandle sourceSpliterator;
  private final VarHandle linkedOrConsumed;
  private final VarHandle ownFlags;
  private final VarHandle combinedFlags;

  // By classes of the JDK only.
  private final Map<Class<?>, StageClass> classes = new ConcurrentHashMap<>();

  /**
   * How the stages of one class are read.
   *
   * @param kind null if Offload does not know them
   * @param function or a comparator, or for a slice how many it skips
   * @param extra whether a sort is in the natural order, or a slice's limit
   */
  private record StageClass(
      @Nullable Kind kind, String name, @Nullable VarHandle function, @Nullable VarHandle extra) {
    StageClass(Kind kind, @Nullable VarHandle function, @Nullable VarHandle extra) {
      this(kind, kind.label, function, extra);
    }

    static StageClass unknown(String name) {
      return new StageClass(null, name, null, null);
    }
  }

  /** Null if this JDK fails the test of what all streams share. */
  static @Nullable StreamReader of(Lookup inJdk) throws ReflectiveOperationException {
    Preloader.initialiseBeforeAnyStream();
    StreamReader untested = new StreamReader(inJdk, null);
    if (!Jdk.NEEDS_SELF_TESTS) {
      return untested;
    }
    return PipelineSelfTest.passes(untested)
        ? new StreamReader(inJdk, new StreamSelfTests(untested))
        : null;
  }

  private StreamReader(Lookup inJdk, @Nullable StreamSelfTests tests)
      throws ReflectiveOperationException {
    this.tests = tests;
    jdk = new JdkFields(inJdk, tests);
    sources = new SourceReader(jdk);
    Class<?> pipeline = Class.forName("java.util.stream.AbstractPipeline", false, null);
    previousStage = jdk.field(pipeline, "previousStage", pipeline);
    sourceStage = jdk.field(pipeline, "sourceStage", pipeline);
    sourceSpliterator = jdk.field(pipeline, "sourceSpliterator", Spliterator.class);
    linkedOrConsumed = jdk.field(pipeline, "linkedOrConsumed", boolean.class);
    ownFlags = jdk.field(pipeline, "sourceOrOpFlags", int.class);
    combinedFlags = jdk.field(pipeline, "combinedFlags", int.class);
    StreamPool.findLeafTarget(jdk);
  }

  /** Returns null where there is nothing to decide, as when the JDK is about to throw. */
  @Nullable StreamJob read(Object stream, Terminal terminal, @Nullable Site site)
      throws ReflectiveOperationException, SourceFailure {
    Object head = (Object) sourceStage.get(stream);
    Spliterator<?> spliterator = spliteratorOf(stream);
    if (!hasWorkLeft(stream, terminal) || spliterator == null) {
      return null;
    }
    String refusal = tests == null ? null : tests.ofSource(spliterator);
    StreamSource source =
        refusal == null
            ? sources.read(spliterator, typeOf(head), characteristicsOf(head))
            : SourceReader.unknown(spliterator, typeOf(head), characteristicsOf(head));
    if (!source.isSized && source.count == Long.MAX_VALUE) {
      return null;
    } else if (refusal == null && source.form == StreamSource.Form.UNKNOWN) {
      refusal = StreamJob.refusalOf(spliterator);
    }
    List<Stage> stages = new ArrayList<>();
    for (Object stage = stream; stage != head; stage = before(stage)) {
      Stage read = stageOf(stage);
      if (read != null) {
        stages.add(read);
      } else if (source.form != StreamSource.Form.UNKNOWN) {
        refusal = "the stream has a stage that a kernel lacks: " + classOf(stage).name();
      }
      if (tests != null && read != null && refusal == null) {
        refusal = tests.ofStage(stage.getClass(), read, typeOf(before(stage)));
      }
    }
    if (tests != null && refusal == null) {
      refusal = tests.ofTerminal(terminal, typeOf(stream));
    }
    if (source.form == StreamSource.Form.INDICES) {
      stages.add(source.getter());
    }
    Collections.reverse(stages);
    Splits splits = new Splits(jdk, source, refusal == null ? stages : List.of(), terminal);
    return new StreamJob(this, stream, terminal, source, splits, site, refusal);
  }

  boolean hasWorkLeft(Object stream, Terminal terminal) {
    // The JDK knows such a count, and runs no function.
    boolean isKnown =
        terminal.operation == Operation.COUNT
            && (characteristicsOf(stream) & Spliterator.SIZED) != 0;
    return !terminal.lacksFunction() && !isKnown && !isUsed(stream);
  }

  Object before(Object stage) {
    return (Object) previousStage.get(stage);
  }

  boolean isUsed(Object stage) {
    return (boolean) linkedOrConsumed.get(stage);
  }

  @Nullable Spliterator<?> spliteratorOf(Object stream) {
    return (Spliterator<?>) (Object) sourceSpliterator.get((Object) sourceStage.get(stream));
  }

  /** Null if Offload does not know its class. */
  @Nullable Stage stageOf(Object stage) throws ReflectiveOperationException {
    StageClass type = classOf(stage);
    Kind kind = type.kind();
    if (kind == null) {
      return null;
    }
    char elements = typeOf(stage);
    int characteristics = characteristicsOf(stage) & ~Spliterator.SIZED;
    if (kind == Kind.SLICE && type.function() != null && type.extra() != null) {
      long skip = (long) type.function().get(stage);
      return new Stage(
          kind, elements, null, null, skip, (long) type.extra().get(stage), characteristics);
    }
    Object function = functionOf(stage, type);
    if (kind == Kind.MAP && ((int) ownFlags.get(stage) & Spliterator.SIZED << 1) != 0) {
      kind = Kind.FLAT_MAP;
    } else if (kind == Kind.UNORDERED && elements != typeOf(before(stage))) {
      kind = Kind.WIDEN;
    }
    return new Stage(kind, elements, function, jdk.userFunctionIn(function), 0, 0, characteristics);
  }

  private static @Nullable Object functionOf(Object stage, StageClass type) {
    if (type.function() == null
        || type.kind() == Kind.SLICE
        || (type.extra() != null && (boolean) type.extra().get(stage))) {
      return null;
    }
    return (Object) type.function().get(stage);
  }

  int characteristicsOf(Object stage) {
    int flags = (int) combinedFlags.get(stage);
    return flags & ~(flags >> 1) & FLAGS;
  }

  /** That of the stream's last function which the user wrote, if it has one. */
  @Nullable Site siteOf(Object stream, Terminal terminal) throws ReflectiveOperationException {
    Object last = jdk.userFunctionIn(terminal.function());
    Object head = (Object) sourceStage.get(stream);
    for (Object stage = stream; last == null && stage != head; ) {
      last = jdk.userFunctionIn(functionOf(stage, classOf(stage)));
      stage = before(stage);
    }
    return last == null ? null : Site.of(last);
  }

  /** Zero unless its source is sure to answer without effects. */
  long sizeOf(Object stream) throws SourceFailure {
    Spliterator<?> source = spliteratorOf(stream);
    return source != null && sources.isKnown(source) ? SourceReader.sizeOf(source) : 0;
  }

  /** Whether {@link #read} would run none of the program's code. */
  boolean isPlain(Object stream, Terminal terminal) {
    Spliterator<?> source = spliteratorOf(stream);
    return source != null && sources.isPlain(source) && terminal.operation != Operation.COLLECT;
  }

  /** Leaves a stream that {@link #read} accepted as the JDK's terminal would. */
  void consume(Object stream) {
    linkedOrConsumed.set(stream, true);
    sourceSpliterator.set((Object) sourceStage.get(stream), (Object) null);
  }

  void exhaust(StreamSource source) throws ReflectiveOperationException {
    sources.exhaust(source);
  }

  private static char typeOf(Object stage) {
    if (stage instanceof IntStream) {
      return 'I';
    } else if (stage instanceof LongStream) {
      return 'J';
    }
    return stage instanceof DoubleStream ? 'D' : 'L';
  }

  private StageClass classOf(Object stage) {
    StageClass type = classes.get(stage.getClass());
    if (type == null) {
      try {
        type = classify(stage.getClass());
      } catch (ReflectiveOperationException e) {
        type = StageClass.unknown("one that is different in this JDK (" + e.getMessage() + ")");
      }
      classes.put(stage.getClass(), type);
    }
    return type;
  }

  private StageClass classify(Class<?> type) throws ReflectiveOperationException {
    return switch (type.getNestHost().getSimpleName()) {
      case "IntPipeline", "LongPipeline", "DoublePipeline", "ReferencePipeline" ->
          classifyByFunction(type);
      case "SliceOps" ->
          new StageClass(
              Kind.SLICE,
              jdk.field(type, "val$skip", long.class),
              jdk.field(type, "val$limit", long.class));
      case "SortedOps" ->
          Stream.class.isAssignableFrom(type)
              ? new StageClass(
                  Kind.SORTED,
                  jdk.field(type, "comparator", Comparator.class),
                  jdk.field(type, "isNaturalSort", boolean.class))
              : new StageClass(Kind.SORTED, null, null);
      case "DistinctOps" -> new StageClass(Kind.DISTINCT, null, null);
      case "WhileOps" ->
          StageClass.unknown("takeWhile or dropWhile; use filter, or find the bound first");
      case "GathererOp" -> StageClass.unknown("gather; gather into a list first, and stream that");
      default -> StageClass.unknown(type.getName());
    };
  }

  /** These are anonymous classes, which differ in the kind of function that they capture. */
  private StageClass classifyByFunction(Class<?> type) throws ReflectiveOperationException {
    for (Field field : type.getDeclaredFields()) {
      if (!field.getType().isInterface()) {
        continue;
      }
      String name = field.getType().getSimpleName();
      if (name.endsWith("MapMultiConsumer") || name.equals("BiConsumer")) {
        return StageClass.unknown("mapMulti; use flatMap, or filter and map");
      }
      Kind kind =
          name.endsWith("Consumer")
              ? Kind.PEEK
              : name.endsWith("Predicate") ? Kind.FILTER : Kind.MAP;
      return new StageClass(kind, jdk.field(type, field.getName(), field.getType()), null);
    }
    return new StageClass(Kind.UNORDERED, null, null);
  }
}
