package dev.offload;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.offload.internal.bridge.ElementType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Copies between DeviceArrays and NIO buffers. */
class DeviceBuffersTest {
  private static final int LENGTH = 1001;

  /** Leaves the elements unaligned. */
  private static final int MARGIN = 3;

  @Test
  void theyWorkWithTheGpuOff(@TempDir Path folder) throws IOException {
    checkAll(folder, false);
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void theyMakeNoMirror(Backend backend, @TempDir Path folder) throws Exception {
    String name = folder.toString();
    ChildJvm jvm = backend.jvm("-Dgpu.enable=sort", "-Xcheck:jni");
    assertEquals("", jvm.run(() -> checkAll(Path.of(name), true)));
  }

  private static void checkAll(Path folder, boolean onDevice) throws IOException {
    for (Class<?> type : Keys.DEVICE_TYPES) {
      for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
        int bytes = 2 * MARGIN + LENGTH * ElementType.of(type).bytes;
        checkBytes(type, ByteBuffer.allocate(bytes).order(order), onDevice);
        checkBytes(type, ByteBuffer.allocateDirect(bytes).order(order), onDevice);
      }
    }
    rangesAgreeWithAMirror();
    aLargeMappedFileGoesInParts(folder.resolve("weights"));
    try (var array = DeviceArray.of(new byte[] {1, 2})) {
      ByteBuffer readOnly = ByteBuffer.allocateDirect(2).asReadOnlyBuffer();
      assertThrows(ReadOnlyBufferException.class, () -> array.copyTo(readOnly));
      assertEquals(0, readOnly.getShort(0));
      array.copyFrom(ByteBuffer.allocateDirect(0), 2);
    }
  }

  private static void checkBytes(Class<?> type, ByteBuffer buffer, boolean onDevice) {
    Object elements = Keys.random(type, LENGTH, new SplittableRandom(1));
    int width = ElementType.of(type).bytes;
    byte[] expected = new byte[buffer.capacity()];
    for (int at = 0; at < LENGTH * width; at++) {
      int place = buffer.order() == ByteOrder.BIG_ENDIAN ? width - 1 - at % width : at % width;
      expected[MARGIN + at] = (byte) (Keys.getBits(elements, at / width) >> (8 * place));
    }
    try (DeviceArray source = Keys.onDevice(elements);
        DeviceArray target = Keys.onDevice(Keys.of(type, LENGTH, i -> 0))) {
      source.copyTo(buffer.position(MARGIN).limit(expected.length - MARGIN));
      target.copyFrom(buffer.asReadOnlyBuffer().order(buffer.order()));
      assertEquals(MARGIN, buffer.position());
      assertEquals(LENGTH * width, buffer.remaining());
      assertEquals(ByteBuffer.wrap(expected), buffer.clear());
      assertArrayEquals(Keys.bits(elements), Keys.bits(target.toHeapArray()));
      assertEquals(onDevice, !source.copies.isMirrored() && !target.copies.isMirrored());
    }
  }

  private static void rangesAgreeWithAMirror() {
    try (var array = DeviceArray.ofInts(6)) {
      array.copyFrom(IntBuffer.wrap(new int[] {9, 9, 1, 2, 9}, 1, 3).slice().position(1), 4);
      assertEquals(2, array.get(5));
      array.copyFrom(ByteBuffer.allocateDirect(4).asIntBuffer().put(0, 7), 1);
      array.set(0, 5);
      array.copyFrom(IntBuffer.wrap(new int[] {3}), 2);
      int[] middle = new int[6];
      array.copyTo(1, IntBuffer.wrap(middle, 2, 4));
      assertArrayEquals(new int[] {0, 0, 7, 3, 0, 1}, middle);
      GpuArrays.sort(array);
      assertArrayEquals(new int[] {0, 1, 2, 3, 5, 7}, array.toArray());
    }
  }

  private static void aLargeMappedFileGoesInParts(Path file) throws IOException {
    byte[] bytes = new byte[(9 << 20) + 8];
    new SplittableRandom(2).nextBytes(bytes);
    Files.write(file, bytes);
    try (FileChannel channel = FileChannel.open(file, READ);
        var array = DeviceArray.ofLongs(bytes.length / 8 + 1)) {
      array.copyFrom(channel.map(FileChannel.MapMode.READ_ONLY, 0, bytes.length), 1);
      ByteBuffer back = ByteBuffer.allocateDirect(bytes.length);
      array.copyTo(1, back);
      assertTrue(back.equals(ByteBuffer.wrap(bytes)));
      array.copyFrom(back.order(ByteOrder.LITTLE_ENDIAN), 0);
      assertEquals(back.getLong(bytes.length - 8), array.get(bytes.length / 8 - 1));
      assertEquals(ByteBuffer.wrap(bytes).getLong(bytes.length - 8), array.get(bytes.length / 8));
    }
  }

  @ParameterizedTest
  @EnumSource
  @OnOneJdk
  void aFileThatIsCutShortGivesJavasOwnError(Backend backend, @TempDir Path folder)
      throws Exception {
    String name = Files.write(folder.resolve("short"), new byte[1 << 20]).toString();
    backend
        .jvm("-Dgpu.enable=sort")
        .run(
            () -> {
              try (FileChannel channel = FileChannel.open(Path.of(name), READ, WRITE);
                  var array = DeviceArray.ofBytes(1 << 20)) {
                ByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 20);
                channel.truncate(1 << 16);
                byte[] sevens = new byte[1 << 20];
                Arrays.fill(sevens, (byte) 7);
                array.copyFrom(sevens, 0, 0, sevens.length);
                assertFaults(() -> array.copyFrom(mapped));
                if (Runtime.version().feature() > 17) {
                  assertEquals(7, array.get((1 << 20) - 1));
                }
                assertThrows(
                    ReadOnlyBufferException.class,
                    () -> array.copyTo(0, ByteBuffer.allocateDirect(0).asReadOnlyBuffer()));
                assertFaults(() -> array.copyTo(mapped));
                assertTrue(array.isOnDevice());
              }
            });
  }

  private static void assertFaults(Runnable copy) {
    assertThrows(
        InternalError.class,
        () -> {
          copy.run();
          // JDK 17 throws it only when the thread next returns from a call into the VM.
          Object unused = new int[2][2][2];
          Thread.sleep(1);
        });
  }

  @Test
  void unsuitableBuffersChangeNothing() {
    try (var array = DeviceArray.of(new int[] {1, 2})) {
      var error =
          assertThrows(
              IllegalArgumentException.class, () -> array.copyFrom(FloatBuffer.allocate(2)));
      assertEquals("the buffer has floats, but the array has ints", error.getMessage());
      assertThrows(IllegalArgumentException.class, () -> array.copyFrom(ByteBuffer.allocate(9)));
      assertThrows(IllegalArgumentException.class, () -> array.copyFrom(IntBuffer.allocate(1)));
      assertThrows(
          ArrayIndexOutOfBoundsException.class, () -> array.copyFrom(IntBuffer.allocate(2), 1));
      assertThrows(
          ArrayIndexOutOfBoundsException.class, () -> array.copyTo(-1, IntBuffer.allocate(1)));
      assertThrows(
          ReadOnlyBufferException.class,
          () -> array.copyTo(IntBuffer.allocate(2).asReadOnlyBuffer()));
      assertEquals("[1, 2]", Arrays.toString(array.toArray()));
    }
  }
}
