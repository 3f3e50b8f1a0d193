package dev.offload.internal.substitutes;

import static dev.offload.internal.bridge.Memory.RAW;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What the compiler does for the substitutes. Every name must be a constant. No access is checked.
 * The bodies are for the self-tests, which run the substitutes on the JVM.
 */
final class Intrinsics {
  private Intrinsics() {}

  /** May give null, whatever its declaration says. */
  static Object field(Object object, String name) {
    return Members.get(object, name);
  }

  static boolean booleanField(Object object, String name) {
    return (Boolean) field(object, name);
  }

  static int intField(Object object, String name) {
    return ((Number) field(object, name)).intValue();
  }

  static long longField(Object object, String name) {
    return (Long) field(object, name);
  }

  static void setField(Object object, String name, int value) {
    Members.set(object, name, value);
  }

  static void setField(Object object, String name, long value) {
    Members.set(object, name, value);
  }

  static void setField(Object object, String name, Object value) {
    Members.set(object, name, value);
  }

  /** Sets a field of an object on the heap to null, once the call's other writes are there. */
  static void clearAtCommit(Object object, String name) {
    Members.set(object, name, null);
  }

  /** Calls a method that has no parameters. May give null. */
  static Object call(Object object, String name) {
    return Members.call(object, name);
  }

  static boolean callBoolean(Object object, String name) {
    return (Boolean) call(object, name);
  }

  static long callLong(Object object, String name) {
    return (Long) call(object, name);
  }

  /** As {@code instanceof}, for a class that cannot be named here. */
  static boolean is(Object object, String internalName) {
    return Members.named(internalName).isInstance(object);
  }

  /** As a cast. */
  static Object as(Object object, String internalName) {
    return Members.named(internalName).cast(object);
  }

  /** Whether the kernel has made the object. */
  static boolean isMade(Object object) {
    return false;
  }

  /** Whether any code in the kernel reads a field of a string that was made where this one was. */
  static boolean isRead(String string) {
    return true;
  }

  /** Whether the JDK's spliterator gives what the collection's other methods give. */
  static boolean hasJdkSpliterator(Collection<?> collection) {
    return collection.getClass().getModule() == Object.class.getModule();
  }

  /** Runs no constructor. */
  static <T> T allocate(Class<T> type) {
    return type.cast(RAW.allocateInstance(type));
  }

  static Object allocateNamed(String internalName) {
    return allocate(Members.named(internalName));
  }

  static Object[] newArray(Class<?> arrayType, int length) {
    return (Object[]) Array.newInstance(arrayType.componentType(), length);
  }

  static int identityHash(Object object) {
    return System.identityHashCode(object);
  }

  public static long randomBits() {
    return ThreadLocalRandom.current().nextLong();
  }

  /** All that a direct buffer or a native segment covers. On the JVM it is a copy. */
  static byte[] nativeMemory(Object holder) {
    ByteBuffer all =
        holder instanceof ByteBuffer own ? own : (ByteBuffer) call(holder, "asByteBuffer");
    byte[] bytes = new byte[all.capacity()];
    all.get(0, bytes);
    return bytes;
  }

  /**
   * The offset that the JDK gives to the first element of an array, for elements of this constant
   * size.
   */
  static long arrayBase(int elementBytes) {
    return RAW.arrayBaseOffset(
        switch (elementBytes) {
          case Byte.BYTES -> byte[].class;
          case Short.BYTES -> short[].class;
          case Integer.BYTES -> int[].class;
          default -> long[].class;
        });
  }

  /** Hands the element to the JVM. It does not return. */
  @SuppressWarnings("DoNotCallSuggester")
  static void unsupported(String wayRound) {
    throw new UnsupportedOperationException(wayRound);
  }
}
