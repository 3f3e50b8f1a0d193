package dev.offload.internal.bridge;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.DataFormatException;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PackedFileTest {
  /** Half noise and half zeros, so that the input and the output each run out first. */
  private static byte[] sample(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    Arrays.fill(bytes, length / 4, length / 4 * 3, (byte) 0);
    return bytes;
  }

  private static byte[] gzip(byte[] bytes) throws Exception {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }

  private static byte[] inflate(byte[] packed) throws Exception {
    PackedFile file = new PackedFile(new ByteArrayInputStream(packed));
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
    while (file.read(buffer) > 0) {
      Channels.newChannel(all).write(buffer.flip());
    }
    file.close();
    return all.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 4096, 1_000_001})
  void givesEveryByte(int length) throws Exception {
    assertArrayEquals(sample(length), inflate(gzip(sample(length))));
  }

  @Test
  void damageIsAnErrorAndNoEndlessLoop() throws Exception {
    byte[] packed = gzip(sample(200_000));
    for (int length : new int[] {3, 10, packed.length / 2}) {
      assertThrows(EOFException.class, () -> inflate(Arrays.copyOf(packed, length)));
    }
    packed[10] = -1;
    assertThrows(DataFormatException.class, () -> inflate(packed));
  }

  @Test
  void thePlainJarCarriesNoNvrtc() throws Exception {
    assertNull(NativeLibrary.openPacked("index"));
  }
}
