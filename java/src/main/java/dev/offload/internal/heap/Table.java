package dev.offload.internal.heap;

import java.lang.ref.WeakReference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The references of a long array. Outside the stretch that the kernel reads, they are null. */
final class Table extends Part implements Shared {
  /** Null after {@link #letGo}. */
  private Object @Nullable [] array;

  private @Nullable WeakReference<Object[]> weakArray;
  private long heapAddress;

  /** A trace has met one that is shared, or that has no bytes on the card. */
  boolean hasUnwatchedElements;

  private final int length;
  private final Shape shape;
  private final int from;
  private final int to;
  final Elements[] batches;

  Table(Object[] array, Shape shape, int from, int to) {
    this.array = array;
    length = array.length;
    this.shape = shape;
    this.from = from;
    Target target = shape.elements;
    this.to = target == null ? from : to;
    batches = new Elements[(int) ((this.to - from + (Batch.MOST - 1L)) / Batch.MOST)];
    for (int batch = 0; target != null && batch < batches.length; batch++) {
      int first = from + batch * Batch.MOST;
      batches[batch] = new Elements(this, first, Math.min(to - first, Batch.MOST), target);
    }
  }

  /** Null if it has been collected. */
  Object @Nullable [] array() {
    return weakArray == null ? array : weakArray.get();
  }

  @Override
  long bytes() {
    return shape.bytes(length);
  }

  @Override
  void fill(Filler filler) {
    int end = (int) (filler.to / Refs.BYTES);
    for (int index = (int) (filler.from / Refs.BYTES); index < end; ) {
      long at = filler.origin + (long) index * Refs.BYTES;
      if (index < from || index >= to) {
        Refs.put(at, 0, 0);
        index++;
      } else {
        Elements batch = batches[(index - from) / Batch.MOST];
        int position = (index - from) % Batch.MOST;
        int taken = Math.min(batch.count - position, end - index);
        batch.fillReferences(position, position + taken, at, filler.survey);
        index += taken;
      }
    }
  }

  @Override
  void trace(Tracer tracer) {
    Object[] elements = array();
    tracer.require(elements != null && tracer.addressOf(elements) == heapAddress);
    int end = (int) Math.min(to, tracer.to / Refs.BYTES);
    int index = (int) Math.max(from, tracer.from / Refs.BYTES);
    while (elements != null && index < end) {
      Elements batch = batches[(index - from) / Batch.MOST];
      int position = (index - from) % Batch.MOST;
      int taken = Math.min(batch.count - position, end - index);
      tracer.noteSlots(elements, index, taken);
      batch.traceReferences(elements, position, position + taken, tracer);
      index += taken;
    }
  }

  @Override
  @Nullable Object objectAt(long offset, int classId) {
    return offset == 0 ? array() : null;
  }

  @Override
  public Shape shape() {
    return shape;
  }

  @Override
  public int members() {
    return 1;
  }

  @Override
  public @Nullable Object object(int position) {
    return array();
  }

  @Override
  public void letGo(@Nullable Addresses addresses) {
    heapAddress = addresses == null || array == null ? 0 : addresses.of(array);
    weakArray = new WeakReference<>(array);
    array = null;
  }

  /** Notes where it lies. Gives the numbers of a HeapSurvey::TablePlace. */
  long[] place() {
    heapAddress = new Addresses().of(Objects.requireNonNull(array()));
    long slots = heapAddress + Addresses.FIRST_ELEMENT;
    long start = slots + (long) from * Refs.HEAP_BYTES;
    long end = slots + (long) to * Refs.HEAP_BYTES;
    return new long[] {heapAddress, start, end, hasUnwatchedElements ? 1 : 0};
  }

  /** All its batches would have to be traced again. */
  @Override
  public void checkPlace(int position, Object object, Tracer tracer) {
    tracer.require(tracer.addressOf(object) == heapAddress);
  }

  @Override
  public long addressOf(int position) {
    return address;
  }

  @Override
  public int scatter(
      Survey survey, long start, long end, long origin, @Nullable Decoder decoder, int hint) {
    if (decoder != null && array != null) {
      decoder.deferElements(array, start, end - start, origin + start);
    }
    return 0;
  }

  @Override
  long overhead() {
    return 0;
  }
}
