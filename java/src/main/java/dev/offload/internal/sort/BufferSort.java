package dev.offload.internal.sort;

import dev.offload.Order;
import dev.offload.internal.bridge.ElementType;
import dev.offload.internal.bridge.Job;
import dev.offload.internal.bridge.Operation;
import dev.offload.internal.memory.Buffers;
import dev.offload.internal.memory.JavaHeap;
import java.nio.Buffer;
import java.nio.ByteOrder;
import java.nio.ReadOnlyBufferException;
import java.util.concurrent.ThreadLocalRandom;

/** Sorts the remaining elements of a buffer. */
public final class BufferSort extends Job {
  /** Any heap can spare an array of this many elements. */
  private static final int FEW = 1 << 14;

  private BufferSort(ElementType type, Buffer buffer, Order order) {
    super(Operation.SORT, type, buffer, buffer.position(), buffer.remaining(), order);
    direct = true;
    bigEndian = Buffers.order(buffer) == ByteOrder.BIG_ENDIAN;
  }

  public static void run(Buffer given, Order order) {
    if (given.isReadOnly()) {
      throw new ReadOnly(given);
    }
    Buffer buffer = given.duplicate(); // Its bounds cannot be moved under the native library.
    ElementType type = ElementType.ofBuffer(buffer);
    int from = buffer.position();
    int count = buffer.remaining();
    if (buffer.hasArray()) {
      Router.run(new ArraySort(type, buffer.array(), buffer.arrayOffset() + from, count, order));
    } else if (buffer.isDirect()) {
      if (count > 0) {
        Elements.get(buffer, from); // Throws if the memory's arena is closed or confined.
      }
      Router.run(new BufferSort(type, buffer, order));
    } else {
      Object array = type.newArray(count);
      Buffers.copy(buffer, from, array, 0, count);
      Router.run(new ArraySort(type, array, 0, count, order));
      Buffers.copy(array, 0, buffer, from, count);
    }
  }

  @Override
  public void runOnJvm() {
    int length =
        count <= FEW ? count : (int) Math.min(count, Math.max(FEW, spareHeap() / type.bytes));
    sort(from, from + count, type.newArray(length), length);
  }

  /** A quarter of what is free, since a direct buffer can be larger than the whole heap. */
  private static long spareHeap() {
    return JavaHeap.freeBytes() / 4;
  }

  /** Partitions in place until a part fits in {@code array}, and lets the JDK sort it there. */
  private void sort(int start, int end, Object array, int length) {
    KeyCodes codes = new KeyCodes(this);
    while (end - start > length) {
      long pivot = codes.at(ThreadLocalRandom.current().nextInt(start, end));
      int below = start;
      int above = end;
      for (int i = start; i < above; ) {
        int side = Long.compareUnsigned(codes.at(i), pivot);
        if (side < 0) {
          Elements.swap(keys, i++, below++);
        } else if (side > 0) {
          Elements.swap(keys, i, --above);
        } else {
          i++;
        }
      }
      sort(start, below, array, length);
      start = above;
    }
    Buffers.copy(keys, start, array, 0, end - start);
    ArraySort.sortOnJvm(this, array, 0, end - start);
    Buffers.copy(array, 0, keys, start, end - start);
  }

  /** The JDK's exception cannot be given a message. */
  private static final class ReadOnly extends ReadOnlyBufferException {
    private static final long serialVersionUID = 1;

    private final String message;

    ReadOnly(Buffer buffer) {
      message =
          "a read-only buffer cannot be sorted: position "
              + buffer.position()
              + ", limit "
              + buffer.limit();
    }

    @Override
    public String getMessage() {
      return message;
    }
  }
}
