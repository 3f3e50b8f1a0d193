package dev.offload.internal.stream;

import dev.offload.internal.stream.StreamSource.Form;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Reads the JDK's spliterators: all that Offload knows of their private fields is here. */
final class SourceReader {
  private static final String FIXED_LIST = "java.util.ImmutableCollections$ListN";
  private static final Kind UNKNOWN = new Kind(Form.UNKNOWN, null, null, null, null, null);

  private final JdkFields jdk;
  private final VarHandle modCount;

  // By classes of the JDK only.
  private final Map<Class<?>, Kind> kinds = new ConcurrentHashMap<>();

  /**
   * A class of spliterators.
   *
   * @param last for a range, whether it includes its end
   * @param holder the field with the array, the list or the collection
   * @param inner the list's field with its array, or the spliterator's with its iterator
   */
  private record Kind(
      Form form,
      @Nullable VarHandle position,
      @Nullable VarHandle end,
      @Nullable VarHandle last,
      @Nullable VarHandle holder,
      @Nullable VarHandle inner) {}

  /** Its cause is what a source has thrown, which the application must get. */
  @SuppressWarnings("serial") // It is never serialised.
  static final class SourceFailure extends Exception {
    SourceFailure(Throwable cause) {
      super(null, cause, false, false);
    }
  }

  SourceReader(JdkFields jdk) throws ReflectiveOperationException {
    this.jdk = jdk;
    modCount = jdk.field(AbstractList.class, "modCount", int.class);
  }

  /** Only the JDK's own are sure to answer without effects. */
  boolean isKnown(Spliterator<?> spliterator) {
    Kind kind = kinds.get(spliterator.getClass());
    // One that has only an iterator would take that now.
    return kind != null
        && kind.form() != Form.UNKNOWN
        && (kind.position() != null || kind.inner() == null);
  }

  /** Whether it is known to be over a range, an array or a list's own array. */
  boolean isPlain(Spliterator<?> spliterator) {
    Kind kind = kinds.get(spliterator.getClass());
    return kind != null && kind.form().isPlain();
  }

  /** Binds it to its collection, as a terminal does. It might not throw a second time. */
  static long sizeOf(Spliterator<?> spliterator) throws SourceFailure {
    try {
      return spliterator.estimateSize();
    } catch (Throwable e) {
      throw new SourceFailure(e);
    }
  }

  boolean readsFieldsOf(Class<?> type) throws ReflectiveOperationException {
    Kind kind = classify(type);
    return kind.position() != null || kind.holder() != null;
  }

  /** For one whose fields must not be read. */
  static StreamSource unknown(Spliterator<?> spliterator, char type, int characteristics)
      throws SourceFailure {
    return new StreamSource(
        Form.UNKNOWN, spliterator, type, 0, sizeOf(spliterator), characteristics);
  }

  StreamSource read(Spliterator<?> spliterator, char type, int characteristics)
      throws ReflectiveOperationException, SourceFailure {
    Kind kind = kindOf(spliterator);
    Object held = kind.holder() == null ? null : (Object) kind.holder().get(spliterator);
    if (kind.position() == null) {
      boolean hasBegun = kind.inner() != null && (Object) kind.inner().get(spliterator) != null;
      Form form = hasBegun ? Form.UNKNOWN : kind.form();
      StreamSource source =
          new StreamSource(form, spliterator, type, 0, sizeOf(spliterator), characteristics);
      source.iteratorField = kind.inner();
      if (held instanceof AbstractList<?> list
          && !source.isTakenAtOnce()
          && source.cursor().getClass().getNestHost() == AbstractList.class) {
        source.modCount = new ModCount(list, modCount);
      }
      return source;
    }
    long count = sizeOf(spliterator);
    long first =
        kind.position().varType() == long.class
            ? (long) kind.position().get(spliterator)
            : (long) (int) kind.position().get(spliterator);
    Form form = (characteristics & Spliterator.SIZED) == 0 ? Form.UNKNOWN : kind.form();
    ListRanges ranges = null;
    if (form == Form.LIST && kind.inner() != null) {
      boolean hasArray = kind.inner().coordinateTypes().get(0).isInstance(held);
      if (!hasArray && held instanceof List<?> list) {
        StreamSource indices =
            new StreamSource(Form.INDICES, spliterator, 'I', first, count, characteristics);
        indices.list = list;
        return indices;
      }
      if (held instanceof List<?> list && JdkFields.isOfJdk(list) && kind.end() != null) {
        ranges = new ListRanges(list, kind.position(), kind.end());
      }
      held = (Object) kind.inner().get(held);
      if (held == null || Array.getLength(held) < first + count) {
        return new StreamSource(Form.COLLECTION, spliterator, type, 0, count, characteristics);
      }
    }
    // A stream of objects may have a spliterator of primitives.
    boolean boxes = type == 'L' && !(held instanceof Object[]);
    StreamSource source =
        new StreamSource(
            boxes ? Form.UNKNOWN : form, spliterator, type, first, count, characteristics);
    source.array = held;
    source.ranges = ranges;
    return source;
  }

  /** The application may have given the spliterator to StreamSupport, and kept it. */
  void exhaust(StreamSource source) throws ReflectiveOperationException {
    Spliterator<?> spliterator = source.spliterator;
    Kind kind = kindOf(spliterator);
    if (source.copy != null) {
      source.copy.exhaustSource();
      return;
    } else if (kind.position() == null || kind.end() == null) {
      return;
    } else if (kind.position().varType() == long.class) {
      kind.position().set(spliterator, (long) kind.end().get(spliterator));
    } else {
      kind.position().set(spliterator, (int) kind.end().get(spliterator));
    }
    if (kind.last() != null) {
      kind.last().set(spliterator, 0);
    }
  }

  private Kind kindOf(Spliterator<?> spliterator) throws ReflectiveOperationException {
    if (!JdkFields.isOfJdk(spliterator)) {
      return UNKNOWN;
    }
    Kind kind = kinds.get(spliterator.getClass());
    if (kind == null) {
      kind = classify(spliterator.getClass());
      kinds.put(spliterator.getClass(), kind);
    }
    return kind;
  }

  private Kind classify(Class<?> type) throws ReflectiveOperationException {
    return switch (type.getName()) {
      case "java.util.stream.Streams$RangeIntSpliterator" -> range(type, int.class);
      case "java.util.stream.Streams$RangeLongSpliterator" -> range(type, long.class);
      case "java.util.Spliterators$IntArraySpliterator" -> array(type, int[].class);
      case "java.util.Spliterators$LongArraySpliterator" -> array(type, long[].class);
      case "java.util.Spliterators$DoubleArraySpliterator" -> array(type, double[].class);
      case "java.util.Spliterators$ArraySpliterator" -> array(type, Object[].class);
      case "java.util.ArrayList$ArrayListSpliterator" ->
          indexed(
              type,
              jdk.field(type, "this$0", ArrayList.class),
              jdk.field(ArrayList.class, "elementData", Object[].class));
      case "java.util.AbstractList$RandomAccessSpliterator" ->
          indexed(
              type,
              jdk.field(type, "list", List.class),
              jdk.field(Class.forName(FIXED_LIST, false, null), "elements", Object[].class));
      case "java.util.Spliterators$IteratorSpliterator" ->
          new Kind(
              Form.COLLECTION,
              null,
              null,
              null,
              jdk.field(type, "collection", Collection.class),
              jdk.field(type, "it", Iterator.class));
      default ->
          Cursors.mayHaveTwin(type)
              ? new Kind(Form.COLLECTION, null, null, null, null, null)
              : UNKNOWN;
    };
  }

  private Kind range(Class<?> owner, Class<?> number) throws ReflectiveOperationException {
    return new Kind(
        Form.RANGE,
        jdk.field(owner, "from", number),
        jdk.field(owner, "upTo", number),
        jdk.field(owner, "last", int.class),
        null,
        null);
  }

  private Kind array(Class<?> type, Class<?> array) throws ReflectiveOperationException {
    return indexed(type, jdk.field(type, "array", array), null);
  }

  private Kind indexed(Class<?> type, VarHandle holder, @Nullable VarHandle elements)
      throws ReflectiveOperationException {
    return new Kind(
        elements == null ? Form.ARRAY : Form.LIST,
        jdk.field(type, "index", int.class),
        jdk.field(type, "fence", int.class),
        null,
        holder,
        elements);
  }
}
