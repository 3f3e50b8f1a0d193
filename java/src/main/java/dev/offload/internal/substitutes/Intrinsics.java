package dev.offload.internal.substitutes;

import java.util.Collection;

/**
 * What the compiler does for the substitutes. Every name must be a constant. No access is checked.
 */
final class Intrinsics {
  private Intrinsics() {}

  /** May give null, whatever its declaration says. */
  static native Object field(Object object, String name);

  static native boolean booleanField(Object object, String name);

  static native int intField(Object object, String name);

  static native long longField(Object object, String name);

  static native void setField(Object object, String name, int value);

  static native void setField(Object object, String name, long value);

  static native void setField(Object object, String name, Object value);

  /** Sets a field of an object on the heap to null, once the call's other writes are there. */
  static native void clearAtCommit(Object object, String name);

  /** Calls a method that has no parameters. May give null. */
  static native Object call(Object object, String name);

  static native boolean callBoolean(Object object, String name);

  static native long callLong(Object object, String name);

  /** As {@code instanceof}, for a class that cannot be named here. */
  static native boolean is(Object object, String internalName);

  /** As a cast. */
  static native Object as(Object object, String internalName);

  /** Whether the kernel has made the object. */
  static native boolean isMade(Object object);

  /** Whether any code in the kernel reads a field of a string that was made where this one was. */
  static native boolean isRead(String string);

  /** Whether the JDK's spliterator gives what the collection's other methods give. */
  static native boolean hasJdkSpliterator(Collection<?> collection);

  /** Runs no constructor. */
  static native <T> T allocate(Class<T> type);

  static native Object allocateNamed(String internalName);

  static native Object[] newArray(Class<?> arrayType, int length);

  static native int identityHash(Object object);

  public static native long randomBits();

  /** All that a direct buffer or a native segment covers. */
  static native byte[] nativeMemory(Object holder);

  /**
   * The offset that the JDK gives to the first element of an array, for elements of this constant
   * size.
   */
  static native long arrayBase(int elementBytes);

  /** Hands the element to the JVM. It does not return. */
  static native void unsupported(String wayRound);
}
