package dev.offload.internal.heap;

import org.jspecify.annotations.Nullable;

/** The references of a long array. Outside the stretch that the kernel reads, they are null. */
final class Table extends Part implements Shared {
  private final Object[] array;
  private final Shape shape;
  private final int from;
  private final int to;
  final Elements[] batches;

  Table(Object[] array, Shape shape, int from, int to) {
    this.array = array;
    this.shape = shape;
    this.from = from;
    Target target = shape.elements;
    this.to = target == null ? from : to;
    batches = new Elements[(int) ((this.to - from + (Batch.MOST - 1L)) / Batch.MOST)];
    for (int batch = 0; target != null && batch < batches.length; batch++) {
      int first = from + batch * Batch.MOST;
      batches[batch] = new Elements(array, first, Math.min(to - first, Batch.MOST), target);
    }
  }

  @Override
  long bytes() {
    return shape.bytes(array.length);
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
  @Nullable Object objectAt(long offset, int classId) {
    return offset == 0 ? array : null;
  }

  @Override
  public Shape shape() {
    return shape;
  }

  @Override
  public Object object(int position) {
    return array;
  }

  @Override
  public long addressOf(int position) {
    return address;
  }

  @Override
  public int scatter(long start, long end, long origin, @Nullable Decoder decoder, int hint) {
    if (decoder != null) {
      decoder.deferElements(array, start, end - start, origin + start);
    }
    return 0;
  }

  @Override
  long overhead() {
    return 0;
  }
}
