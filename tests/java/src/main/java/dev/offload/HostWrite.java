package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.FileInputStream;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** The ways in which the host can change an array or a direct buffer. */
enum HostWrite {
  STORE,
  /** {@code System.arraycopy}, or the like for a direct buffer. */
  COPY,
  UNSAFE,
  /** Through a pointer from JNI. */
  INFLATER,
  /** Through JNI's copy for an array. For a direct buffer, the kernel itself writes. */
  FILE,
  OTHER_THREAD;

  static final int BYTES = 4;

  /** Adds to each of a few bytes of a buffer, which may wrap an array. */
  void change(ByteBuffer target, int at) {
    byte[] bytes = new byte[BYTES];
    for (int i = 0; i < BYTES; i++) {
      bytes[i] = (byte) (target.get(at + i) + i + 1);
    }
    put(bytes, target, at);
  }

  void put(byte[] bytes, ByteBuffer target, int at) {
    try {
      write(bytes, target, at);
    } catch (IOException | DataFormatException | ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private void write(byte[] bytes, ByteBuffer target, int at)
      throws IOException, DataFormatException, ReflectiveOperationException {
    switch (this) {
      case STORE -> store(bytes, target, at);
      case COPY -> copy(bytes, target, at);
      case UNSAFE -> putUnsafely(bytes, target, at);
      case INFLATER -> inflate(bytes, target.slice(at, BYTES));
      case FILE -> readFromFile(bytes, target, at);
      case OTHER_THREAD ->
          CompletableFuture.runAsync(
                  () -> store(bytes, target, at), task -> new Thread(task).start())
              .join();
    }
  }

  private static void store(byte[] bytes, ByteBuffer target, int at) {
    for (int i = 0; i < BYTES; i++) {
      if (target.isDirect()) {
        target.put(at + i, bytes[i]);
      } else {
        target.array()[target.arrayOffset() + at + i] = bytes[i];
      }
    }
  }

  private static void copy(byte[] bytes, ByteBuffer target, int at) {
    if (target.isDirect()) {
      target.put(at, bytes);
    } else {
      System.arraycopy(bytes, 0, target.array(), target.arrayOffset() + at, BYTES);
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // The address includes the offset.
  private static void putUnsafely(byte[] bytes, ByteBuffer target, int at)
      throws ReflectiveOperationException {
    // A heap buffer's address is its offset in the array's object.
    Object field = unsafe("objectFieldOffset", Buffer.class.getDeclaredField("address"));
    long address = (long) unsafe("getLong", target, field);
    Object base = target.isDirect() ? null : target.array();
    for (int i = 0; i < BYTES; i++) {
      unsafe("putByte", base, address + at + i, bytes[i]);
    }
  }

  /** Calls a method of {@code sun.misc.Unsafe}, which javac would warn of. */
  static Object unsafe(String name, Object... arguments) throws ReflectiveOperationException {
    Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    return Stream.of(instance.getType().getMethods())
        .filter(method -> method.getName().equals(name))
        .filter(method -> method.getParameterCount() == arguments.length)
        .findFirst()
        .orElseThrow()
        .invoke(instance.get(null), arguments);
  }

  private static void inflate(byte[] bytes, ByteBuffer target) throws DataFormatException {
    Deflater deflater = new Deflater();
    deflater.setInput(bytes);
    deflater.finish();
    byte[] packed = new byte[100];
    Inflater inflater = new Inflater();
    inflater.setInput(packed, 0, deflater.deflate(packed));
    assertEquals(BYTES, inflater.inflate(target));
    deflater.end();
    inflater.end();
  }

  private static void readFromFile(byte[] bytes, ByteBuffer target, int at) throws IOException {
    Path file = Files.write(Files.createTempFile("offload-bytes", null), bytes);
    try (FileInputStream in = new FileInputStream(file.toFile())) {
      assertEquals(
          BYTES,
          target.isDirect()
              ? in.getChannel().read(target.slice(at, BYTES))
              : in.read(target.array(), target.arrayOffset() + at, BYTES));
    } finally {
      Files.delete(file);
    }
  }
}
