package dev.offload.internal.sort;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.offload.Keys;
import dev.offload.internal.config.Settings;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ShapeTest {
  private static final int LENGTH = 100_000;
  private final SplittableRandom random = new SplittableRandom(1);

  private static Shape shapeOf(IntToLongFunction values) {
    return Shape.of(Keys.of(int.class, LENGTH, values), 0, LENGTH);
  }

  @Test
  void tellsTheShapesApart() {
    assertEquals(Shape.RANDOM, shapeOf(i -> random.nextInt()));
    assertEquals(Shape.REPEATS, shapeOf(i -> random.nextInt(16)));
    assertEquals(Shape.FEW_VALUES, shapeOf(i -> random.nextInt(2)));
    assertEquals(Shape.LONG_RUNS, shapeOf(i -> random.nextInt(100) == 0 ? random.nextInt() : i));
    assertEquals(Shape.LONG_RUNS, shapeOf(i -> i % 50_001));
    assertEquals(Shape.ASCENDING, shapeOf(i -> i / 3));
    assertEquals(Shape.DESCENDING, shapeOf(i -> -i));
    assertEquals(Shape.CONSTANT, shapeOf(i -> 7));
  }

  @Test
  void oneCommonValueDoesNotMakeRandomKeysLookEasy() {
    assertEquals(Shape.RANDOM, shapeOf(i -> random.nextInt(4) == 0 ? 0 : random.nextInt()));
  }

  @Test
  void keysThatAreJumbledCloseUpDoNotLookOrdered() {
    assertEquals(Shape.LONG_RUNS, shapeOf(i -> 10L * i + random.nextInt(500)));
  }

  @Test
  void careNoticesHundredsOfValues() {
    assertEquals(Shape.REPEATS, Shape.withCare(random.ints(LENGTH, 0, 500).toArray(), 0, LENGTH));
    assertEquals(Shape.RANDOM, Shape.withCare(random.ints(LENGTH).toArray(), 0, LENGTH));
  }

  @Test
  void aShortPeriodDoesNotLookConstant() {
    assertFalse(shapeOf(i -> i % 64).ordered());
  }

  @Test
  void seesTheOrderOfEveryType() {
    for (Class<?> type : Keys.TYPES) {
      // With one exponent bit clear, a float is never a NaN.
      Object array = Keys.of(type, LENGTH, i -> random.nextLong() & ~(1L << 62 | 1L << 30));
      Keys.sort(Arrays.class, array, 10, LENGTH - 10);
      assertEquals(Shape.ASCENDING, Shape.of(array, 10, LENGTH - 20), type::getName);
    }
  }

  @Test
  void readsOnlyItsRangeAtEverySize() {
    for (int count = Settings.SMALLEST_CANDIDATE; count < 8000; count++) {
      int[] twoValues = IntStream.range(0, count).map(i -> i / 300 % 2).toArray();
      assertEquals(Shape.FEW_VALUES, Shape.of(twoValues, 0, count));
    }
  }
}
