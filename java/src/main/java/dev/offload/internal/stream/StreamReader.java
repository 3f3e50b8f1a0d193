package dev.offload.internal.stream;

import dev.offload.internal.bridge.Operation;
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

  private final JdkFields jdk;
  private final SourceReader sources;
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

  StreamReader(Lookup inJdk) throws ReflectiveOperationException {
    Preloader.initialiseBeforeAnyStream();
    jdk = new JdkFields(inJdk);
    sources = new SourceReader(jdk);
    Class<?> pipeline = Class.forName("java.util.stream.AbstractPipeline", false, null);
    previousStage = jdk.field(pipeline, "previousStage", pipeline);
    sourceStage = jdk.field(pipeline, "sourceStage", pipeline);
    sourceSpliterator = jdk.field(pipeline, "sourceSpliterator", Spliterator.class);
    linkedOrConsumed = jdk.field(pipeline, "linkedOrConsumed", boolean.class);
    ownFlags = jdk.field(pipeline, "sourceOrOpFlags", int.class);
    combinedFlags = jdk.field(pipeline, "combinedFlags", int.class);
  }

  /** Returns null where there is nothing to decide, as when the JDK is about to throw. */
  @Nullable StreamJob read(Object stream, Terminal terminal, @Nullable Site site)
      throws ReflectiveOperationException, SourceFailure {
    Object head = (Object) sourceStage.get(stream);
    Spliterator<?> spliterator = (Spliterator<?>) (Object) sourceSpliterator.get(head);
    if (!hasWorkLeft(stream, terminal) || spliterator == null) {
      return null;
    }
    StreamSource source = sources.read(spliterator, typeOf(head), characteristicsOf(head));
    if (!source.isSized && source.count == Long.MAX_VALUE) {
      return null;
    }
    String refusal =
        source.form == StreamSource.Form.UNKNOWN ? StreamJob.refusalOf(spliterator) : null;
    List<Stage> stages = new ArrayList<>();
    for (Object stage = stream; stage != head; stage = (Object) previousStage.get(stage)) {
      StageClass type = classOf(stage);
      Kind kind = type.kind();
      if (kind != null) {
        stages.add(readStage(stage, type, kind));
      } else if (source.form != StreamSource.Form.UNKNOWN) {
        refusal = "the stream has a stage that a kernel lacks: " + type.name();
      }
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
    return !terminal.lacksFunction() && !isKnown && !(boolean) linkedOrConsumed.get(stream);
  }

  private Stage readStage(Object stage, StageClass type, Kind kind)
      throws ReflectiveOperationException {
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
    } else if (kind == Kind.UNORDERED && elements != typeOf((Object) previousStage.get(stage))) {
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

  private int characteristicsOf(Object stage) {
    int flags = (int) combinedFlags.get(stage);
    return flags & ~(flags >> 1) & FLAGS;
  }

  /** That of the stream's last function which the user wrote, if it has one. */
  @Nullable Site siteOf(Object stream, Terminal terminal) throws ReflectiveOperationException {
    Object last = jdk.userFunctionIn(terminal.function());
    Object head = (Object) sourceStage.get(stream);
    for (Object stage = stream; last == null && stage != head; ) {
      last = jdk.userFunctionIn(functionOf(stage, classOf(stage)));
      stage = (Object) previousStage.get(stage);
    }
    return last == null ? null : Site.of(last);
  }

  /** Zero unless its source is sure to answer without effects. */
  long sizeOf(Object stream) throws SourceFailure {
    Object head = (Object) sourceStage.get(stream);
    Spliterator<?> source = (Spliterator<?>) (Object) sourceSpliterator.get(head);
    return source != null && sources.isKnown(source) ? SourceReader.sizeOf(source) : 0;
  }

  /** Whether {@link #read} would run none of the program's code. */
  boolean isPlain(Object stream, Terminal terminal) {
    Object head = (Object) sourceStage.get(stream);
    Spliterator<?> source = (Spliterator<?>) (Object) sourceSpliterator.get(head);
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

  private StageClass classOf(Object stage) throws ReflectiveOperationException {
    StageClass type = classes.get(stage.getClass());
    if (type == null) {
      type = classify(stage.getClass());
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
      case "WhileOps" -> StageClass.unknown("takeWhile or dropWhile; use filter, or find the bound first");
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
