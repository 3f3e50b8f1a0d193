package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.offload.internal.memory.Buffers;
import dev.offload.internal.sort.SortInternals;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BufferTest {
  private static final Map<Class<?>, Function<ByteBuffer, Buffer>> VIEWS =
      Map.of(
          int[].class, ByteBuffer::asIntBuffer,
          long[].class, ByteBuffer::asLongBuffer,
          float[].class, ByteBuffer::asFloatBuffer,
          double[].class, ByteBuffer::asDoubleBuffer,
          short[].class, ByteBuffer::asShortBuffer,
          char[].class, ByteBuffer::asCharBuffer,
          byte[].class, bytes -> bytes);

  @ParameterizedTest
  @EnumSource
  void buffersOfEveryKindSortBetweenPositionAndLimit(Route route) throws Exception {
    route.run(
        () ->
            route.forEachInput(
                keys -> {
                  int bytes = Long.BYTES * Array.getLength(keys) + 1;
                  for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
                    for (ByteBuffer memory :
                        List.of(ByteBuffer.allocateDirect(bytes), ByteBuffer.allocate(bytes))) {
                      // At an odd address.
                      check(
                          route,
                          keys,
                          VIEWS
                              .get(keys.getClass())
                              .apply(memory.position(1).slice().order(order)));
                    }
                  }
                }));
  }

  private static void check(Route route, Object keys, Buffer buffer) {
    int length = Array.getLength(keys);
    int from = length / 50;
    int to = length - length / 40;
    Object expected = Keys.copy(keys);
    Keys.sort(Arrays.class, expected, from, to);
    for (Order order : Order.values()) {
      Buffers.copy(keys, 0, buffer, 0, length);
      buffer.limit(to).position(from);
      if (order == Order.ASCENDING) {
        GpuArrays.sort(buffer);
      } else {
        GpuArrays.sortDescending(buffer);
        SortInternals.reverse(buffer, from, to);
      }
      route.assertTaken("sort");
      assertEquals(List.of(from, to), List.of(buffer.position(), buffer.limit()));
      Object actual = Keys.copy(keys);
      Buffers.copy(buffer.clear(), 0, actual, 0, length);
      assertArrayEquals(
          Keys.canonicalBits(expected, from, to), Keys.canonicalBits(actual, from, to));
    }
  }

  @Test
  void aSliceOfAnArraySortsItsOwnPart() {
    int[] array = {9, 8, 7, 6, 5, 4};
    GpuArrays.sort(IntBuffer.wrap(array, 1, 4).slice().position(1));
    assertArrayEquals(new int[] {9, 8, 5, 6, 7, 4}, array);
  }

  @Test
  void theJvmSortsABufferLargerThanItsHeap() throws Exception {
    new ChildJvm()
        .with("-Xmx16m", "-XX:MaxDirectMemorySize=64m")
        .run(
            () -> {
              LongBuffer keys = ByteBuffer.allocateDirect(24 << 20).asLongBuffer();
              int count = keys.capacity();
              SplittableRandom random = new SplittableRandom(1);
              for (int i = 0; i < count; i++) {
                int other = random.nextInt(i + 1);
                keys.put(i, keys.get(other)).put(other, Math.max(i, count / 3));
              }
              GpuArrays.sortDescending(keys);
              for (int i = 0; i < count; i++) {
                assertEquals(Math.max(count - 1 - i, count / 3), keys.get(i));
              }
            });
  }
}
