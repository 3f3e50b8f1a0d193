package dev.offload;

import java.nio.Buffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.ShortBuffer;
import java.util.concurrent.ThreadLocalRandom;

/** Sorts the remaining elements of a buffer. */
final class BufferSort extends Job {
  /** The share of the heap that the JVM's side may take: a direct buffer can be larger than all. */
  private static final int HEAP_PARTS = 16;

  private BufferSort(ElementType type, Buffer buffer, Order order) {
    super(Operation.SORT, type, buffer, buffer.position(), buffer.remaining(), order);
    direct = true;
    bigEndian = byteOrder(buffer) == ByteOrder.BIG_ENDIAN;
  }

  static void run(Buffer given, Order order) {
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
      Elements.copy(buffer, from, array, 0, count);
      Router.run(new ArraySort(type, array, 0, count, order));
      Elements.copy(array, 0, buffer, from, count);
    }
  }

  @Override
  void runOnJvm() {
    long room = Runtime.getRuntime().maxMemory() / HEAP_PARTS / type.bytes;
    int length = (int) Math.min(count, room);
    sort(from, from + count, type.newArray(length), length);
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
    Elements.copy(keys, start, array, 0, end - start);
    sortOnJvm(array, 0, end - start);
    Elements.copy(array, 0, keys, start, end - start);
  }

  private static ByteOrder byteOrder(Buffer buffer) {
    if (buffer instanceof IntBuffer b) {
      return b.order();
    } else if (buffer instanceof LongBuffer b) {
      return b.order();
    } else if (buffer instanceof FloatBuffer b) {
      return b.order();
    } else if (buffer instanceof DoubleBuffer b) {
      return b.order();
    } else if (buffer instanceof ShortBuffer b) {
      return b.order();
    } else if (buffer instanceof CharBuffer b) {
      return b.order();
    }
    return ByteOrder.nativeOrder();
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
