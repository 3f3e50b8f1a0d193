package dev.offload.internal.substitutes;

import static dev.offload.internal.bridge.Memory.RAW;
import static dev.offload.internal.config.SelfTest.require;
import static dev.offload.internal.substitutes.Intrinsics.arrayBase;

import dev.offload.internal.config.UnknownJdkException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

/** Compares {@link Memory} and {@link Segments} with the JDK's accesses to raw memory. */
final class MemoryComparison {
  private static final int BYTES = 32;

  /** Those that native/compiler/frontend/intrinsics_memory.cpp takes over. */
  private static final Pattern ACCESS =
      Pattern.compile("(get|put)(Byte|Char|Short|Int|Long|Float|Double)(Unaligned)?");

  private MemoryComparison() {}

  private static byte[] bytes() {
    byte[] bytes = new byte[BYTES];
    for (int i = 0; i < BYTES; i++) {
      bytes[i] = (byte) (3 * i + 1);
    }
    return bytes;
  }

  static void ofBuffers() throws UnknownJdkException {
    Class<?> type = Members.named("jdk/internal/misc/ScopedMemoryAccess");
    Object access = Members.invoke(Members.method(type, "getScopedMemoryAccess"), null);
    for (Method method : type.getDeclaredMethods()) {
      String name = method.getName();
      if (ACCESS.matcher(name).matches()) {
        Side.compareRounds(name, 1, side -> transfer(side, access, method));
      } else if (name.equals("copyMemory") || name.equals("copySwapMemory")) {
        Side.compareRounds(name, 1, side -> copy(side, access, method));
      }
    }
    compareMismatch();
    ByteBuffer direct = ByteBuffer.allocateDirect(BYTES).put(0, bytes());
    long address = Intrinsics.longField(direct, "address");
    Object holder = Objects.requireNonNull(Memory.session(direct));
    require(
        Memory.load(holder, null, address + 3, Long.BYTES, true) == direct.getLong(3)
            && Intrinsics.call(direct.asIntBuffer(), "attachment") == direct
            && Intrinsics.call(direct.slice(4, 8), "attachment") == direct,
        "a direct buffer's fields mean something else");
  }

  /** The method takes a session, a base, an offset, any value, and perhaps a byte order. */
  private static Object transfer(Side side, Object access, Method method) {
    boolean stores = method.getReturnType() == void.class;
    Class<?> type = stores ? method.getParameterTypes()[3] : method.getReturnType();
    boolean bigEndian = method.getParameterCount() > (stores ? 4 : 3);
    byte[] bytes = bytes();
    long offset = arrayBase(1) + 16 - arrayBase(1) % Long.BYTES;
    Object value = valueOf(type, 0x0102030405060708L);
    if (side.isJdk) {
      List<Object> arguments = new ArrayList<>(List.of(bytes, offset));
      arguments.add(0, null);
      arguments.addAll(stores ? List.of(value) : List.of());
      arguments.addAll(bigEndian ? List.of(true) : List.of());
      Object loaded = Members.invoke(method, access, arguments.toArray());
      return stores ? bytes : loaded;
    } else if (stores) {
      Memory.store(bytes, bytes, offset, widthOf(type), bigEndian, 0x0102030405060708L);
      return bytes;
    }
    return valueOf(type, Memory.load(bytes, bytes, offset, widthOf(type), bigEndian));
  }

  @SuppressWarnings("NullAway") // The sessions of an array are null.
  private static Object copy(Side side, Object access, Method method) {
    byte[] bytes = bytes();
    Object[] all = {access, null, null, bytes, arrayBase(1) + 2, bytes, arrayBase(1) + 20, 8L, 4L};
    Method own = method;
    for (Method substitute : Memory.class.getDeclaredMethods()) {
      own = !side.isJdk && substitute.getName().equals(method.getName()) ? substitute : own;
    }
    int first = Modifier.isStatic(own.getModifiers()) ? 0 : 1;
    Members.invoke(own, access, Arrays.copyOfRange(all, first, first + own.getParameterCount()));
    return bytes;
  }

  private static void compareMismatch() throws UnknownJdkException {
    Class<?>[] parameters = {
      Object.class, long.class, Object.class, long.class, int.class, int.class
    };
    Method method =
        Members.method(
            Members.named("jdk/internal/util/ArraysSupport"), "vectorizedMismatch", parameters);
    long[] one = {1, 2, 3, 4};
    long base = arrayBase(Long.BYTES);
    for (long[] other : List.of(one.clone(), new long[] {1, 2, 0, 4})) {
      Side.compareRounds(
          method.getName(),
          1,
          side ->
              side.isJdk
                  ? Members.invoke(method, null, one, base, other, base, one.length, 3)
                  : ArrayMethods.vectorizedMismatch(one, base, other, base, one.length, 3));
    }
  }

  static void ofSegments() throws ReflectiveOperationException, UnknownJdkException {
    Class<?> segments = Members.named("java/lang/foreign/MemorySegment");
    for (Method method : segments.getMethods()) {
      Class<?> result = method.getReturnType();
      if (method.getName().matches("(get|set)(AtIndex)?") && result.isPrimitive()) {
        Class<?> type = result == void.class ? method.getParameterTypes()[2] : result;
        if (type.isPrimitive() && type != boolean.class) {
          Object layout = layoutOf(type);
          Side.compareRounds(
              "MemorySegment." + method.getName(),
              Side.ROUNDS,
              side -> access(side, method, layout, type));
        }
      }
    }
    checkArena();
  }

  private static Object layoutOf(Class<?> type) throws ReflectiveOperationException {
    Class<?> layouts = Members.named("java/lang/foreign/ValueLayout");
    Object layout = layouts.getField("JAVA_" + type.getName().toUpperCase(Locale.ROOT)).get(null);
    return layouts.getMethod("withOrder", ByteOrder.class).invoke(layout, ByteOrder.BIG_ENDIAN);
  }

  /** On a slice of an array, at places of which some are misaligned or out of bounds. */
  private static Object access(Side side, Method method, Object layout, Class<?> type) {
    Class<?> segments = method.getDeclaringClass();
    Object array = Array.newInstance(type, 8);
    Method ofArray = Members.method(segments, "ofArray", array.getClass());
    Object whole = Members.invoke(ofArray, null, array);
    int size = widthOf(type);
    for (int i = 0; i < 8; i++) {
      Array.set(array, i, valueOf(type, i + 1L));
    }
    long where = (Long) side.arguments(new Class<?>[] {long.class})[0];
    boolean stores = method.getReturnType() == void.class;
    boolean indexed = method.getName().endsWith("AtIndex");
    if (side.isJdk) {
      Object slice =
          Members.invoke(Members.method(segments, "asSlice", long.class), whole, (long) size);
      Object[] all = {layout, where, valueOf(type, 77)};
      Object loaded = Members.invoke(method, slice, Arrays.copyOf(all, method.getParameterCount()));
      return stores ? array : loaded;
    }
    Slice slice = Segments.asSlice(whole, size);
    if (stores) {
      Segments.store(slice, layout, where, size, indexed, 77);
      return array;
    }
    return valueOf(type, Segments.load(slice, layout, where, size, indexed));
  }

  /** native/jvm/native_holds.cpp keeps an arena open in this way. */
  private static void checkArena() throws UnknownJdkException {
    Class<?> arenas = Members.named("java/lang/foreign/Arena");
    Object arena = Members.invoke(Members.method(arenas, "ofShared"), null);
    Method allocate = Members.method(arenas, "allocate", long.class, long.class);
    Object segment = Members.invoke(allocate, arena, (long) BYTES, 8L);
    Object session = Members.call(segment, "sessionImpl");
    boolean isHeld = false;
    Members.call(session, "acquire0");
    try {
      Members.call(arena, "close");
    } catch (IllegalStateException expected) {
      isHeld = true;
    }
    require(isHeld, "an arena cannot be kept open");
    Members.call(session, "release0");
    boolean isAsKnown =
        Members.call(session, "ownerThread") == null
            && Members.call(segment, "unsafeGetBase") == null
            && Members.call(segment, "unsafeGetOffset").equals(Members.call(segment, "address"));
    Members.call(arena, "close");
    require(isAsKnown, "a native segment's fields mean something else");
  }

  private static int widthOf(Class<?> type) {
    return RAW.arrayIndexScale(type.arrayType());
  }

  /** Of the low bytes. */
  private static Object valueOf(Class<?> type, long bits) {
    return switch (type.getName()) {
      case "byte" -> (Object) (byte) bits;
      case "char" -> (Object) (char) bits;
      case "short" -> (Object) (short) bits;
      case "int" -> (Object) (int) bits;
      case "float" -> (Object) Float.intBitsToFloat((int) bits);
      case "double" -> (Object) Double.longBitsToDouble(bits);
      default -> (Object) bits;
    };
  }
}
