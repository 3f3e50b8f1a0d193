package dev.offload;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.ShortBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Buffers and images. NewerJavaTest has the segments. */
class RawMemoryTest {
  private static final int BYTES = 8 * Translated.COUNT + 24;

  private static ByteBuffer filled(ByteBuffer buffer) {
    byte[] noise = new byte[buffer.capacity()];
    new Random(1).nextBytes(noise);
    return buffer.put(0, noise);
  }

  private static void readAndWrite(Supplier<ByteBuffer> maker) {
    ByteBuffer bytes = filled(maker.get());
    IntBuffer ints = bytes.asIntBuffer();
    ShortBuffer odd = bytes.slice(3, 400).order(bytes.order()).asShortBuffer().asReadOnlyBuffer();
    Translated.same(
        i ->
            bytes.get(i)
                + bytes.getChar(i)
                + bytes.getLong(i * 7)
                + Float.floatToIntBits(bytes.getFloat(i))
                + ints.get(i)
                + odd.get(i));

    ByteBuffer expected = filled(maker.get());
    ObjIntConsumer<ByteBuffer> write =
        (to, i) -> to.putShort(8 * i + 1, (short) -i).putFloat(8 * i + 3, i / 3f);
    IntStream.range(0, Translated.COUNT).forEach(i -> write.accept(expected, i));
    Translated.forEach(Translated.COUNT, i -> write.accept(bytes, i));
    assertEquals(expected, bytes);
  }

  private static int[] pixelsOf(BufferedImage image) {
    return image.getRaster().getPixels(0, 0, image.getWidth(), image.getHeight(), (int[]) null);
  }

  private static void copyPixels(BufferedImage from, BufferedImage to, int y) {
    for (int x = 0; x < to.getWidth(); x++) {
      to.setRGB(x, y, from.getRGB(x + 1, y) * 0x01030507);
    }
  }

  @ParameterizedTest
  @EnumSource
  void buffersOfEitherKindAndOrder(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
            readAndWrite(() -> ByteBuffer.allocate(BYTES).order(order));
            readAndWrite(() -> ByteBuffer.allocateDirect(BYTES).order(order));
          }
        });
  }

  @ParameterizedTest
  @EnumSource
  void viewsThatTheLambdaMakesAndBulkCopies(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          ByteBuffer direct = filled(ByteBuffer.allocateDirect(BYTES));
          byte[] array = filled(ByteBuffer.allocate(BYTES)).array();
          DoubleBuffer doubles = DoubleBuffer.wrap(new Random(1).doubles(200).toArray());
          Translated.same(
              i -> {
                ByteBuffer own = direct.duplicate().position(i);
                int[] row = new int[9];
                own.asIntBuffer().get(row);
                byte[] start = new byte[20];
                own.get(start);
                return own.getInt()
                    + own.slice().order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(2)
                    + Arrays.hashCode(row)
                    + Arrays.hashCode(start);
              },
              i ->
                  ByteBuffer.wrap(array, i, 8).getLong()
                      + ByteBuffer.allocate(8).putInt(i).putInt(-i).getLong(0)
                      + Translated.bits(doubles.get(2 * i)));
        });
  }

  @ParameterizedTest
  @EnumSource
  void arraysAndBuffersAreComparedToTheirEnds(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          long[] zeros = new long[50];
          LongBuffer direct = ByteBuffer.allocateDirect(400).asLongBuffer();
          Translated.same(
              i -> {
                long[] longs = new long[50];
                double[] doubles = new double[50];
                int[] ints = new int[50];
                byte[] bytes = new byte[50];
                longs[i / 2] = ints[i / 2] = bytes[i / 2] = (byte) (i % 2);
                doubles[i / 2] = i % 2 == 0 ? 0 : -0.0;
                return Arrays.mismatch(longs, zeros)
                    + 100L * Arrays.mismatch(doubles, new double[50])
                    + 10_000L * Arrays.mismatch(ints, new int[50])
                    + 1_000_000L * Arrays.mismatch(bytes, new byte[50])
                    + 100_000_000L * LongBuffer.wrap(longs).mismatch(direct);
              });
        });
  }

  @ParameterizedTest
  @EnumSource
  void buffersKeepTheirChecks(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          ByteBuffer direct = ByteBuffer.allocateDirect(BYTES);
          FloatBuffer limited = direct.asFloatBuffer().limit(90);
          Translated.throwing(IndexOutOfBoundsException.class, i -> (long) limited.get(i));
          ByteBuffer[] both = {direct, direct.asReadOnlyBuffer()};
          Translated.throwing(
              ReadOnlyBufferException.class, i -> both[i / 99].put(i, (byte) 0).capacity());

          // One memory under two names, and two that overlap in part.
          IntBuffer view = direct.asIntBuffer();
          Translated.same(i -> view.put(i, i * 1000).capacity() + direct.getInt(4 * i));
          ByteBuffer tail = direct.slice(4, 500);
          Translated.refused(
              i -> view.put(i + 1, i).capacity() + tail.getInt(4 * i), "partly overlaps");
        });
  }

  @ParameterizedTest
  @EnumSource
  void aMappedFileIsWrittenAndMayBeCutShort(Backend backend, @TempDir Path folder)
      throws Exception {
    String file = folder.resolve("numbers").toString();
    Translated.in(
        backend,
        () -> {
          try (FileChannel channel = create(file)) {
            IntBuffer mapped =
                channel.map(FileChannel.MapMode.READ_WRITE, 0, 40 * 4096).asIntBuffer();
            Translated.forEach(
                40,
                y -> {
                  for (int x = 0; x < 1024; x++) {
                    mapped.put(y * 1024 + x, x * y);
                  }
                });
            Decided.assertDetailHas("spread over");
            assertEquals(
                1023 * 39,
                ByteBuffer.wrap(Files.readAllBytes(Path.of(file))).getInt(40 * 4096 - 4));
            channel.truncate(8192);
            Translated.run(Reason.TRAP, i -> mapped.get(i * i % 2048));
            Decided.assertDetailHas("past the end of its file");
            int[] runs = new int[4096];
            Decided.run(
                Reason.TRAP,
                () ->
                    assertThrows(
                        InternalError.class,
                        () -> {
                          GpuArrays.forEach(runs.length, i -> mapped.put(i, ++runs[i]));
                        }));
            assertEquals(1, Arrays.stream(runs).max().orElseThrow());
          }
        });
  }

  @ParameterizedTest
  @EnumSource
  void twoMappingsMayNotShareWhatIsWritten(Backend backend, @TempDir Path folder) throws Exception {
    String file = folder.resolve("numbers").toString();
    Translated.in(
        backend,
        () -> {
          try (FileChannel channel = create(file)) {
            IntBuffer front = channel.map(FileChannel.MapMode.READ_WRITE, 0, 6000).asIntBuffer();
            IntBuffer back = channel.map(FileChannel.MapMode.READ_WRITE, 6000, 400).asIntBuffer();
            IntBuffer across = channel.map(FileChannel.MapMode.READ_ONLY, 5600, 800).asIntBuffer();
            Translated.same(i -> front.put(i, i).get(i) + back.put(i, 2 * i).get(i));
            Translated.same(i -> across.get(100 + i) + back.get(i));
            IntBuffer own = channel.map(FileChannel.MapMode.PRIVATE, 5600, 400).asIntBuffer();
            Translated.same(i -> own.put(i, -i).get(i) + across.get(i));
            int[] seen = new int[Translated.COUNT];
            Translated.refused(
                i -> {
                  front.put(1400 + i, 64);
                  seen[i] = across.get(i);
                  return 0;
                },
                "another mapping");
            assertEquals(64 * Translated.COUNT, Arrays.stream(seen).sum());
          }
        });
  }

  private static FileChannel create(String file) throws IOException {
    return FileChannel.open(
        Path.of(file),
        StandardOpenOption.CREATE,
        StandardOpenOption.READ,
        StandardOpenOption.WRITE);
  }

  @ParameterizedTest
  @EnumSource
  void imagesOfTheUsualTypes(Backend backend) throws Exception {
    Translated.in(
        backend,
        () -> {
          for (int type :
              new int[] {
                BufferedImage.TYPE_INT_RGB,
                BufferedImage.TYPE_INT_ARGB,
                BufferedImage.TYPE_INT_BGR,
                BufferedImage.TYPE_3BYTE_BGR,
                BufferedImage.TYPE_4BYTE_ABGR,
                BufferedImage.TYPE_BYTE_GRAY
              }) {
            BufferedImage whole = new BufferedImage(310, 40, type);
            whole.setRGB(0, 0, 310, 40, new Random(type).ints(310 * 40).toArray(), 0, 310);
            BufferedImage source = whole.getSubimage(3, 2, 301, 30);
            BufferedImage expected = new BufferedImage(300, 30, type);
            BufferedImage actual = new BufferedImage(300, 30, type);
            IntStream.range(0, 30).forEach(y -> copyPixels(source, expected, y));
            actual.getRGB(0, 0);
            Translated.forEach(30, y -> copyPixels(source, actual, y));
            assertArrayEquals(pixelsOf(expected), pixelsOf(actual), "type " + type);
            assertTrue(
                Objects.deepEquals(
                    expected.getRaster().getDataElements(0, 0, 300, 30, null),
                    actual.getRaster().getDataElements(0, 0, 300, 30, null)));
          }
          BufferedImage image = new BufferedImage(99, 1, BufferedImage.TYPE_INT_RGB);
          Translated.throwing(ArrayIndexOutOfBoundsException.class, i -> image.getRGB(i, 0));
          BufferedImage premultiplied = new BufferedImage(100, 1, BufferedImage.TYPE_INT_ARGB);
          premultiplied.setRGB(0, 0, 0x80FF8040);
          premultiplied.coerceData(true);
          Translated.run(Reason.TRAP, i -> premultiplied.getRGB(i, 0));
          BufferedImage shorts = new BufferedImage(100, 1, BufferedImage.TYPE_USHORT_GRAY);
          Translated.refused(
              i -> shorts.getRGB(i, 0), "java.awt.image.BufferedImage.getRGB at", "TYPE_INT_RGB");
        });
  }
}
