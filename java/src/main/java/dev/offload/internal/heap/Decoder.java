package dev.offload.internal.heap;

import static dev.offload.internal.bridge.Memory.RAW;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * One thread's work for {@link Results}. It makes each new object once, and runs no constructor,
 * since the kernel has.
 */
final class Decoder {
  /** A write to the heap that is yet to be made. */
  interface Store {
    void run();
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record IntoElements(Object[] array, int index, @Nullable Object[] values)
      implements Store {
    @Override
    public void run() {
      System.arraycopy(values, 0, array, index, values.length);
    }
  }

  private record IntoField(Object holder, long offset, @Nullable Object value) implements Store {
    @Override
    public void run() {
      RAW.putReference(holder, offset, value);
    }
  }

  final List<Store> stores = new ArrayList<>();

  private final Results results;

  /** By a few bits of the class's id, where the last object on the heap lay. */
  private final int[] lastOwners = new int[8];

  // The new objects whose references are still null, and the references that led to them. It is no
  // recursion, since a kernel may make a long list.
  private Object[] unlinked = new Object[8];
  private long[] references = new long[unlinked.length];
  private int depth;

  Decoder(Results results) {
    this.results = results;
  }

  void deferElements(Object[] array, long offset, long bytes, long address) {
    int index = (int) (offset / Refs.BYTES);
    stores.add(
        new IntoElements(
            (Object[]) results.survey.targetOf(array),
            index,
            decode(address, (int) (bytes / Refs.BYTES))));
  }

  void deferField(Object holder, long heapOffset, long address) {
    stores.add(new IntoField(results.survey.targetOf(holder), heapOffset, decode(address)));
  }

  @Nullable Object[] decode(long address, int count) {
    @Nullable Object[] values = new Object[count];
    for (int index = 0; index < count; index++) {
      values[index] = decode(address + (long) index * Refs.BYTES);
    }
    return values;
  }

  private @Nullable Object decode(long reference) {
    Object object = find(reference);
    while (depth > 0) {
      depth--;
      link(unlinked[depth], references[depth]);
    }
    return object;
  }

  private @Nullable Object find(long reference) {
    int classId = Refs.classIdAt(reference);
    if (classId == 0) {
      return null;
    }
    long address = Refs.addressAt(reference);
    long offset = address - results.madeAddress;
    if (offset < 0 || offset >= results.madeBytes) {
      int kind = classId & (lastOwners.length - 1);
      lastOwners[kind] = results.ownerAt(address, lastOwners[kind]);
      return results.onHeap(lastOwners[kind], address, classId);
    }
    AtomicReferenceArray<@Nullable Object> page = results.pageOf(offset);
    int place = Results.placeInPage(offset);
    Object earlier = page.get(place);
    if (earlier != null) {
      return earlier;
    }
    Shape shape = results.shapeOf(classId);
    Object object = make(shape, Refs.lengthAt(reference), results.madeOrigin + offset);
    if (!page.compareAndSet(place, null, object)) {
      return page.get(place);
    }
    if (shape.alignment == Refs.BYTES) {
      push(object, reference);
    }
    return object;
  }

  private static Object make(Shape shape, int length, long body) {
    if (shape.isArray) {
      Object array = Array.newInstance(shape.type.getComponentType(), length);
      if (shape.alignment < Refs.BYTES) {
        RAW.copyMemory(null, body, array, shape.arrayBase, (long) length * shape.width);
      }
      return array;
    }
    Object object = RAW.allocateInstance(shape.type);
    for (Member member : shape.primitives) {
      RAW.copyValue(null, body + member.offset(), object, member.heapOffset(), member.width());
    }
    return object;
  }

  private void push(Object object, long reference) {
    if (depth == unlinked.length) {
      unlinked = Arrays.copyOf(unlinked, 2 * depth);
      references = Arrays.copyOf(references, 2 * depth);
    }
    unlinked[depth] = object;
    references[depth++] = reference;
  }

  private void link(Object object, long reference) {
    long body = results.madeOrigin + Refs.addressAt(reference) - results.madeAddress;
    Shape shape = results.shapeOf(Refs.classIdAt(reference));
    if (shape.isArray) {
      @Nullable Object[] array = (Object[]) object;
      for (int index = 0; index < array.length; index++) {
        array[index] = find(body + (long) index * Refs.BYTES);
      }
    }
    for (Member member : shape.references) {
      RAW.putReference(object, member.heapOffset(), find(body + member.offset()));
    }
  }
}
