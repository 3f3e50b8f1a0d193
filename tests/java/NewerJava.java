package dev.offload;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.CompletableFuture;

/** What needs Java 22 to compile. NewerJavaTest runs it, as a part of its own package. */
public class NewerJava {
  sealed interface Shape {}

  record Circle(double radius) implements Shape {}

  record Box(int width, Shape inner) implements Shape {}

  enum Plain implements Shape {
    POINT,
    LINE
  }

  static long measure(Object thing) {
    return switch (thing) {
      case null -> -1;
      case Circle(double radius) when radius > 50 -> 1;
      case Circle circle -> (long) circle.radius;
      case Box(int width, Circle(double radius)) -> width * (long) radius;
      case Box box -> box.width + measure(box.inner);
      case String text when text.isEmpty() -> 2;
      case int[] array -> array.length;
      default -> 3;
    };
  }

  static long labels(Shape shape, String text, Integer number, Plain plain) {
    return switch (shape) {
          case Plain.POINT -> 1;
          case Plain.LINE -> 2;
          default -> 3;
        }
        + switch (text) {
          case "a" -> 10;
          case String other when other.length() > 1 -> 20;
          default -> 30;
        }
        + switch (number) {
          case 1, 2 -> 100;
          case Integer other when other > 50 -> 200;
          default -> 300;
        }
        + switch (plain) {
          case POINT -> 1000;
          case Plain other when number > 9 -> 2000;
          default -> 3000;
        };
  }

  static void patterns() {
    Object[] things = {
      null,
      new Circle(60),
      new Circle(7),
      new Box(2, new Circle(4)),
      new Box(3, Plain.LINE),
      "",
      "x",
      new int[5]
    };
    Shape[] shapes = {Plain.POINT, Plain.LINE, new Circle(1)};
    String[] texts = {"a", "b", "cc", "a"};
    Translated.same(
        i ->
            measure(things[i % 8])
                + 100 * measure(i % 2 == 0 ? new Circle(i) : new Box(i, new Circle(3))),
        i -> labels(shapes[i % 3], texts[i % 4], i, Plain.values()[i % 2]));
  }

  static void segments() throws Exception {
    ValueLayout.OfInt swapped = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
    MemorySegment shared;
    try (Arena arena = Arena.ofShared()) {
      shared = arena.allocate(80_000, 8);
      Translated.forEach(
          10,
          y -> {
            for (int x = 0; x < 1000; x++) {
              shared.setAtIndex(ValueLayout.JAVA_DOUBLE, y * 1000 + x, x / (y + 1.0));
            }
          });
      Decided.assertDetailHas("spread over");
      assertEquals(99.9, shared.getAtIndex(ValueLayout.JAVA_DOUBLE, 9999));
      MemorySegment floats = MemorySegment.ofArray(new float[Translated.COUNT]);
      ByteBuffer buffer = shared.asSlice(16, 800).asByteBuffer();
      Translated.same(
          i ->
              shared.get(swapped, i * 3L)
                  + shared.asSlice(8L * i, 16).asSlice(2).get(ValueLayout.JAVA_SHORT, 4)
                  + shared.byteSize()
                  + buffer.duplicate().getLong(i),
          i -> {
            floats.setAtIndex(ValueLayout.JAVA_FLOAT, i, i / 3f);
            return floats.get(ValueLayout.JAVA_INT, 4L * i);
          });
      Translated.throwing(
          IndexOutOfBoundsException.class,
          i -> shared.asSlice(0, 99).get(ValueLayout.JAVA_BYTE, i));
      Translated.throwing(
          IllegalArgumentException.class, i -> shared.get(ValueLayout.JAVA_INT, i == 9 ? 1 : 0));
      MemorySegment[] both = {shared, shared.asReadOnly()};
      Translated.throwing(
          RuntimeException.class,
          i -> {
            both[i / 99].set(ValueLayout.JAVA_BYTE, i, (byte) 1);
            return 0;
          });
    }
    assertFails(IllegalStateException.class, shared, "closed");
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment confined = arena.allocate(100);
      CompletableFuture.runAsync(
              () -> assertFails(WrongThreadException.class, confined, "Arena.ofShared()"),
              task -> new Thread(task).start())
          .get();
    }
  }

  /** NVRTC took the second index for the first plus 2^32 - 1. */
  static void indicesFromTheLeastInt() {
    int[] cells = new int[18 * Translated.COUNT];
    MemorySegment grid = MemorySegment.ofArray(cells);
    Translated.forEach(
        Translated.COUNT,
        i -> {
          for (int t = Integer.MIN_VALUE + Math.max(0, i % 18 - 1); t > Integer.MIN_VALUE; t--) {
            int j = t - Integer.MIN_VALUE - 1;
            int before = grid.getAtIndex(ValueLayout.JAVA_INT, i * 18 + j);
            grid.setAtIndex(ValueLayout.JAVA_INT, i * 18 + j + 1, before + j);
          }
        });
    assertEquals(15, cells[17 * 18 + 16]);
  }

  static void assertFails(Class<? extends Throwable> type, MemorySegment segment, String reason) {
    Decided.run(
        Reason.UNTRANSLATABLE,
        () ->
            assertThrows(
                type,
                () ->
                    GpuArrays.setAll(
                        new long[Translated.COUNT], i -> segment.get(ValueLayout.JAVA_BYTE, i))));
    Decided.assertDetailHas(reason);
  }

  public static void main(String[] args) throws Exception {
    patterns();
    segments();
    indicesFromTheLeastInt();
  }
}
